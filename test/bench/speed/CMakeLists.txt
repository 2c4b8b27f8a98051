test_program(library_speed library_speed.c)
