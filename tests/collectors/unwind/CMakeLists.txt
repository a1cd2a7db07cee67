whyslow_test(unwind whyslow_unwind)
# The tests unwind their own stack, which must look like that of an optimised program.
target_compile_options(unwind_test PRIVATE -O1)
