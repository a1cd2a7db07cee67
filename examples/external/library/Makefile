CFLAGS = -O2

libchecksum.a: checksum.o
	$(AR) rcs $@ $^

checksum.o: checksum.h
