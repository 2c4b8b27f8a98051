test_program(classic classic.c)
