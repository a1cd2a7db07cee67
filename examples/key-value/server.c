// Loads its data, becomes a daemon once clients can connect, and then answers them one at a time.

#include <stdio.h>
#include <unistd.h>

#include "protocol.h"
#include "store.h"

static void load_data(void) {
  for (long number = 0; number < kKeyCount; ++number) {
    struct request request;
    snprintf(request.key, sizeof request.key, "user:%ld", number);
    store_put(request.key, number);
  }
}

static void serve(int connection) {
  for (struct request request; recv(connection, &request, sizeof request, MSG_WAITALL) == sizeof request;) {
    request.key[sizeof request.key - 1] = '\0';
    const long value = store_get(request.key);
    send(connection, &value, sizeof value, MSG_NOSIGNAL);
  }
  close(connection);
}

int main(void) {
  load_data();
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  if (bind(listener, (const struct sockaddr*)&kAddress, sizeof kAddress) != 0 || listen(listener, 8) != 0 ||
      daemon(1, 1) != 0) {
    perror(kAddress.sun_path);
    return 1;
  }
  for (int connection; (connection = accept(listener, NULL, NULL)) >= 0;) serve(connection);
}
