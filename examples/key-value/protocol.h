#pragma once

#include <sys/socket.h>
#include <sys/un.h>

enum { kKeyCount = 20000 };

// The reply is the key's value, as a long.
struct request {
  char key[32];
};

static const struct sockaddr_un kAddress = {AF_UNIX, "store.socket"};
