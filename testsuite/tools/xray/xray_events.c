/* For Clang's XRay, with no headers, so that it compiles for any target. */
static volatile int sink;

__attribute__((noinline)) static void custom(void)
{
    __xray_customevent("text", 4);
#ifdef TYPED
    __xray_typedevent(1, "text", 4);
#endif
}

int main(void)
{
    custom();
    return sink;
}
