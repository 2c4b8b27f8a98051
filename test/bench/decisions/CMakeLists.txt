test_program(time_kernel time_kernel.c)
