CFLAGS = -O2

all: server client

server: server.c store.c store.h protocol.h
	$(CC) $(CFLAGS) server.c store.c -o $@

client: client.c protocol.h
	$(CC) $(CFLAGS) client.c -o $@
