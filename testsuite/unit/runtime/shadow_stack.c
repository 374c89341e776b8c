/* The shadow stack follows a made-up program, whose functions are letters and whose stacks are
   arrays. What happens is spelled as `a(` for a call, `)` for its return, `>` for a jump, `]` for
   the end of a chain's call, `?` for its lapse, `!` for a skipped exit, and `|` for a change of
   stack. */
/* clang-format off */
/* Links: runtime/shadow/repair.c runtime/shadow/parent.c runtime/shadow/step.c runtime/shadow/stack.c runtime/shadow/fibers.c runtime/os/ordered_set.c */
/* clang-format on */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "arch/branch.h"
#include "program/function_table.h"
#include "shadow/bounds.h"
#include "shadow/callee.h"
#include "shadow/repair.h"
#include "shadow/step.h"

#include <cmocka.h>
#include <string.h>

#include "shadow_fakes.h"

enum {
    FRAME_SIZE = 32,
    LEVEL = 64, /* bytes from a call's stack pointer to its callee's */
    STACK_WORDS = 16 << 10,
    /* Return addresses. Any other is the letter of the calling function. */
    FROM_UNTRACED = 1000,
    FROM_KERNEL,
    FROM_FIBER_START,
};

enum area {
    FIRST_FIBER,
    SECOND_FIBER,
    OWN,
    ALTERNATE,
    AREAS
};

static uintptr_t stacks[AREAS][STACK_WORDS];
static struct shadow shadow;
static char story[4096];
static uintptr_t jump_target;

static uintptr_t at(enum area area, size_t level)
{
    return (uintptr_t)&stacks[area][STACK_WORDS - 1] - level * LEVEL;
}

static bool is_in(enum area area, uintptr_t address)
{
    return address - (uintptr_t)stacks[area] < sizeof stacks[area];
}

/* What the shadow stack asks of the machine and the program. */

size_t page_size = 4096;
static struct function_page page;
struct function_page *function_pages[(SLED_EVENT_VALUE_MASK + 1) / FUNCTIONS_PER_PAGE] = {&page};

bool system_readable(uintptr_t address)
{
    return address != 0;
}

uintptr_t bounds_anchor(void)
{
    return at(OWN, 0);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): as it is declared */
bool bounds_extend(struct stack *own, uintptr_t *guard, uintptr_t sp)
{
    (void)guard;
    if (is_in(OWN, sp))
        own->low = (uintptr_t)stacks[OWN];
    return is_in(OWN, sp);
}

bool bounds_signal_stack(const struct hit *hit, uintptr_t *low, uintptr_t *high)
{
    *low = (uintptr_t)stacks[ALTERNATE];
    *high = *low + sizeof stacks[ALTERNATE];
    return is_in(ALTERNATE, hit->sp);
}

enum caller context_caller(uintptr_t return_address)
{
    return return_address == FROM_KERNEL        ? CALLER_SIGNAL
           : return_address == FROM_FIBER_START ? CALLER_NEW_STACK
                                                : CALLER_ORDINARY;
}

bool context_is_interrupted(const struct hit *entry, uintptr_t sp)
{
    (void)entry, (void)sp;
    return false;
}

bool context_starts_within(const struct hit *entry, const struct hit *hit)
{
    (void)entry, (void)hit;
    return false;
}

bool context_holds_signal_frame(uintptr_t low, uintptr_t high, signal_mask mask)
{
    (void)low, (void)high, (void)mask;
    return false;
}

uintptr_t branch_jump_target(const struct hit *tail)
{
    (void)tail;
    return jump_target;
}

bool callee_of_jump(const struct frame *jumper, const struct hit *entry, bool is_live)
{
    (void)is_live;
    return !jumper->target || jumper->target == hit_function(entry);
}

bool callee_can_exit(const struct frame *jumper, const struct hit *exit)
{
    (void)jumper, (void)exit;
    return true;
}

uintptr_t callers_fingerprint(const struct frame *last)
{
    (void)last;
    return 0;
}

bool chain_goes_on(const struct frame *last, const struct hit *hit, bool is_mapped)
{
    (void)hit, (void)is_mapped;
    return target_return_is_intact(last->sp, FRAME_SIZE, last->return_address);
}

bool function_holds_return(uint32_t id, uintptr_t address)
{
    return id == address;
}

/* A backend that only tells the story. */

static void tell(int letter, uint32_t times)
{
    memset(story + strlen(story), letter, times);
}

static void pop(void)
{
    const unsigned ending = frame_ending(stack_top(shadow.current));

    tell(ending == SLED_EVENT_EXIT ? ')' : ending == SLED_EVENT_TAIL ? ']' : '?', 1);
    stack_cut(shadow.current, shadow.current->depth - 1);
}

/* False for an exit that has no frame. */
static bool place(const struct hit *hit)
{
    struct stack *stack = shadow.current;
    struct repair repair = {0};
    enum step step;

    while ((step = step_for(stack_top(stack), hit, stack_floor(stack))) == STEP_CLOSE)
        pop();
    if (step == STEP_REPAIR || stack->depth == stack->capacity ||
        (step == STEP_NOTHING && hit_is_exit(hit)))
        assert_true(shadow_repair(&shadow, hit, 0, &repair));
    tell('!', repair.abandoned);
    tell('|', repair.switched);
    tell('!', repair.unwound);
    return !repair.orphan;
}

static void sled(unsigned kind, unsigned char function, uintptr_t sp, uintptr_t return_address)
{
    struct hit hit = {sp, kind << SLED_EVENT_VALUE_BITS | function,
                      kind == SLED_EVENT_ENTRY ? FRAME_SIZE : 0, return_address};
    enum step step;

    if (!place(&hit))
        return;
    while ((step = step_once_placed(stack_top(shadow.current), &hit)) == STEP_CLOSE ||
           step == STEP_RETURN) {
        pop();
        if (step == STEP_RETURN)
            hit = hit_after_return(&hit);
    }
    if (step == STEP_CALL) {
        stack_push(shadow.current, &hit);
        tell(function, 1);
        tell('(', 1);
    } else if (step == STEP_JUMP) {
        step_jump(stack_top(shadow.current), &hit, false);
        tell('>', 1);
    }
}

static uintptr_t *return_slot(uintptr_t sp)
{
    return (uintptr_t *)target_return_slot(sp, FRAME_SIZE);
}

static void call(unsigned char function, uintptr_t sp, uintptr_t from)
{
    *return_slot(sp) = from;
    sled(SLED_EVENT_ENTRY, function, sp, from);
}

static void leave(unsigned char function, uintptr_t sp)
{
    sled(SLED_EVENT_EXIT, function, sp, 0);
}

/* `to` is a letter, or '-' for untraced code. */
static void jump(unsigned char function, uintptr_t sp, unsigned char to)
{
    jump_target = to;
    sled(SLED_EVENT_TAIL, function, sp, 0);
    if (to != '-')
        sled(SLED_EVENT_ENTRY, to, sp, *return_slot(sp));
}

/* Each test begins inside the function m. */
static int begin(void **unused)
{
    static uint32_t session;

    (void)unused;
    memset(story, 0, sizeof story);
    shadow = (struct shadow){0};
    assert_true(shadow_init(&shadow));
    shadow_join(&shadow, ++session);
    call('m', at(OWN, 1), FROM_UNTRACED);
    return 0;
}

#define TEST(name) static void name(__attribute__((unused)) void **unused)

TEST(an_exit_closes_the_frames_that_were_skipped)
{
    call('a', at(OWN, 2), 'm');
    call('b', at(OWN, 3), 'a');
    call('c', at(OWN, 4), 'b');
    leave('a', at(OWN, 2));
    assert_string_equal(story, "m(a(b(c(!!)");
}

TEST(so_does_a_landing_or_the_next_call)
{
    call('a', at(OWN, 2), 'm');
    call('b', at(OWN, 3), 'a');
    sled(SLED_EVENT_NONE, 'a', at(OWN, 3), 0);
    call('c', at(OWN, 3), 'a');
    call('d', at(OWN, 2), 'm');
    assert_string_equal(story, "m(a(b(!c(!!d(");
}

TEST(a_frame_whose_return_address_is_gone_is_dead_even_above_the_hit)
{
    call('a', at(OWN, 2), 'm');
    *return_slot(at(OWN, 2)) = 0;
    call('b', at(OWN, 9), FROM_UNTRACED);
    assert_string_equal(story, "m(a(!b(");
}

TEST(an_exit_with_no_entry_changes_nothing)
{
    leave('a', at(OWN, 2));
    leave('m', at(OWN, 1));
    assert_string_equal(story, "m()");
}

TEST(frames_survive_growing)
{
    for (size_t level = 2; level <= 500; level++)
        call('r', at(OWN, level), level == 2 ? 'm' : 'r');
    assert_int_equal(shadow.own.depth, 500);
    for (size_t level = 500; level >= 2; level--)
        leave('r', at(OWN, level));
    assert_int_equal(shadow.own.depth, 1);
    assert_null(strchr(story, '!'));
}

TEST(a_repair_fails_if_the_frames_cannot_grow)
{
    const struct hit next = {at(OWN, 100), SLED_EVENT_ENTRY << SLED_EVENT_VALUE_BITS | 'r',
                             FRAME_SIZE, 'r'};

    while (shadow.own.depth < shadow.own.capacity)
        call('r', at(OWN, shadow.own.depth + 1), 'r');
    memory_has_run_out = true;

    const bool repaired = shadow_repair(&shadow, &next, 0, &(struct repair){0});

    memory_has_run_out = false;
    assert_false(repaired);
    assert_false(is_locked);
}

TEST(fibers_keep_their_calls_while_parked)
{
    call('f', at(FIRST_FIBER, 1), FROM_FIBER_START);
    call('a', at(FIRST_FIBER, 2), 'f');
    call('g', at(SECOND_FIBER, 1), FROM_FIBER_START);
    leave('a', at(FIRST_FIBER, 2));
    assert_int_equal(frame_function(stack_top(shadow.current)), 'f');
    call('b', at(SECOND_FIBER, 2), 'g');
    assert_int_equal(shadow.current->depth, 2);
    leave('m', at(OWN, 1));
    assert_string_equal(story, "m(|f(a(|g(|)|b(|)");
}

TEST(another_thread_takes_over_a_fiber_that_was_left_unseen)
{
    struct shadow other = {0};
    struct repair repair;
    const struct hit exit = {.sp = at(FIRST_FIBER, 2),
                             .tag = SLED_EVENT_EXIT << SLED_EVENT_VALUE_BITS | 'a'};

    call('f', at(FIRST_FIBER, 1), FROM_FIBER_START);
    call('a', at(FIRST_FIBER, 2), 'f');
    assert_true(shadow_init(&other));
    shadow_join(&other, shadow.session);
    assert_true(shadow_repair(&other, &exit, 0, &repair));
    assert_true(repair.switched && !repair.orphan);
    assert_int_equal(other.current->depth, 2);
    assert_ptr_not_equal(other.current, shadow.current);
    leave('m', at(OWN, 1));
    assert_string_equal(story, "m(|f(a(!!|)");
}

TEST(a_handler_on_a_higher_stack_nests_under_what_it_interrupts)
{
    call('a', at(OWN, 2), 'm');
    call('h', at(ALTERNATE, 1), FROM_KERNEL);
    call('b', at(ALTERNATE, 2), 'h');
    assert_int_equal(shadow.own.depth, 4);
    leave('b', at(ALTERNATE, 2));
    leave('h', at(ALTERNATE, 1));
    leave('a', at(OWN, 2));
    assert_string_equal(story, "m(a(h(b()))");
}

TEST(a_jump_out_of_a_handler_abandons_its_calls)
{
    call('h', at(ALTERNATE, 1), FROM_KERNEL);
    call('b', at(ALTERNATE, 2), 'h');
    call('a', at(OWN, 2), 'm');
    assert_string_equal(story, "m(h(b(!!a(");
    assert_int_equal(shadow.own.signal_depth, 0);
}

TEST(a_chain_ends_with_its_last_call)
{
    call('a', at(OWN, 2), 'm');
    jump('a', at(OWN, 2), 'b');
    jump('b', at(OWN, 2), 'c');
    leave('c', at(OWN, 2));
    assert_string_equal(story, "m(a(>b(>c()]]");
}

TEST(a_jump_to_untraced_code_holds_its_callbacks_and_then_lapses)
{
    call('a', at(OWN, 2), 'm');
    jump('a', at(OWN, 2), '-');
    call('b', at(OWN, 5), FROM_UNTRACED);
    leave('b', at(OWN, 5));
    call('c', at(OWN, 2), 'm');
    assert_string_equal(story, "m(a(>b()?c(");
}

TEST(a_cycle_of_jumps_stands_side_by_side_under_its_first_call)
{
    call('a', at(OWN, 2), 'm');
    for (int turn = 0; turn < 2; turn++) {
        jump('a', at(OWN, 2), 'b');
        jump('b', at(OWN, 2), 'a');
    }
    leave('a', at(OWN, 2));
    assert_string_equal(story, "m(a(>b(>]a(>]b(>]a()]");
}

int main(void)
{
#define RUN(name) cmocka_unit_test_setup(name, begin)
    const struct CMUnitTest tests[] = {
        RUN(an_exit_closes_the_frames_that_were_skipped),
        RUN(so_does_a_landing_or_the_next_call),
        RUN(a_frame_whose_return_address_is_gone_is_dead_even_above_the_hit),
        RUN(an_exit_with_no_entry_changes_nothing),
        RUN(frames_survive_growing),
        RUN(a_repair_fails_if_the_frames_cannot_grow),
        RUN(fibers_keep_their_calls_while_parked),
        RUN(another_thread_takes_over_a_fiber_that_was_left_unseen),
        RUN(a_handler_on_a_higher_stack_nests_under_what_it_interrupts),
        RUN(a_jump_out_of_a_handler_abandons_its_calls),
        RUN(a_chain_ends_with_its_last_call),
        RUN(a_jump_to_untraced_code_holds_its_callbacks_and_then_lapses),
        RUN(a_cycle_of_jumps_stands_side_by_side_under_its_first_call),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
