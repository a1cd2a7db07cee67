// client N: looks up N keys, and checks each answer.

#include <stdio.h>
#include <stdlib.h>

#include "protocol.h"

static long look_up(int server, long number) {
  struct request request = {{0}};
  snprintf(request.key, sizeof request.key, "user:%ld", number);
  long value = -1;
  send(server, &request, sizeof request, MSG_NOSIGNAL);
  recv(server, &value, sizeof value, MSG_WAITALL);
  return value;
}

int main(int count, char** words) {
  const int server = socket(AF_UNIX, SOCK_STREAM, 0);
  if (connect(server, (const struct sockaddr*)&kAddress, sizeof kAddress) != 0) {
    perror(kAddress.sun_path);
    return 1;
  }
  for (long left = count > 1 ? strtol(words[1], NULL, 10) : 1; left > 0; --left) {
    const long number = left * 7919 % kKeyCount;
    if (look_up(server, number) != number) return 1;
  }
}
