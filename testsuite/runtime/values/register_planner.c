/* Stands in for sledctl, with a plan that no debug information would give: the first function's
   values are the registers that registers.c sets. */
#include "common/abi/plan_transfer.h"
#include "common/abi/values.h"

#include <stdio.h>

#ifdef FOR_aarch64
static const uint8_t numbers[] = {0, 7, 9, 19, 20, 23, 28, 64, 72, 95};
#else
static const uint8_t numbers[] = {0, 3, 5, 10, 11, 12, 13, 14, 15, 17, 25, 32};
#endif

int main(void)
{
    static struct {
        struct sled_planner_answer head;
        struct sled_value_plan plan;
        struct sled_valued_function function;
        struct sled_value_recipe recipes[sizeof numbers];
        char strings[8];
    } answer = {.function = {.recipe_count = sizeof numbers}, .strings = "r"};

    answer.head.plan_size = sizeof answer - sizeof answer.head;
    answer.plan = (struct sled_value_plan){
        SLED_VALUE_PLAN_MAGIC, answer.head.plan_size, 1, sizeof numbers, 0, sizeof answer.strings};
    for (size_t i = 0; i < sizeof numbers; i++)
        answer.recipes[i] =
            (struct sled_value_recipe){SLED_FORM_INTEGER, SLED_USE_SHOWN, .reason = 1,
                                       .route = {SLED_FROM_REGISTER, numbers[i], .bit_size = 64}};
    return fwrite(&answer, sizeof answer, 1, stdout) != 1;
}
