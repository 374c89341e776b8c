/* Runs a oneDNN ReLU three times and a softmax once. The ITT client in oneDNN reports each. */
#include <dnnl.h>
#include <stdio.h>
#include <stdlib.h>

static dnnl_engine_t engine;
static dnnl_stream_t stream;
static dnnl_memory_t memory;

static void check(dnnl_status_t status)
{
    if (status != dnnl_success)
        exit(1);
}

static __attribute__((noipa)) void execute(const_dnnl_op_desc_t operation, int times)
{
    const dnnl_exec_arg_t arguments[] = {{DNNL_ARG_SRC, memory}, {DNNL_ARG_DST, memory}};
    dnnl_primitive_desc_t description;
    dnnl_primitive_t primitive;

    check(dnnl_primitive_desc_create(&description, operation, NULL, engine, NULL));
    check(dnnl_primitive_create(&primitive, description));
    while (times--)
        check(dnnl_primitive_execute(primitive, stream, 2, arguments));
    check(dnnl_stream_wait(stream));
}

int main(void)
{
    float values[2] = {-3, 0};
    dnnl_memory_desc_t shape;
    dnnl_eltwise_desc_t relu;
    dnnl_softmax_desc_t softmax;

    check(dnnl_engine_create(&engine, dnnl_cpu, 0));
    check(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
    check(dnnl_memory_desc_init_by_tag(&shape, 2, (dnnl_dims_t){1, 2}, dnnl_f32, dnnl_nc));
    check(dnnl_memory_create(&memory, &shape, engine, values));
    check(dnnl_eltwise_forward_desc_init(&relu, dnnl_forward, dnnl_eltwise_relu, &shape, 0, 0));
    check(dnnl_softmax_forward_desc_init(&softmax, dnnl_forward, &shape, 1));
    execute(&relu, 3);
    execute(&softmax, 1);
    printf("%.2f %.2f\n", values[0], values[1]);
    return 0;
}
