#pragma once

#include "collectors/profile/capture.h"

// Joining the captures of processes that ran together.
namespace whyslow::profilers {

void add_capture(Capture& sum, const Capture& capture);

// Puts each stack below a frame such as "[server redis-server]", after its process, or else after `name`.
Capture below_server_frames(const Capture& capture, std::string_view name);

// Drops the other samples, and the label.
void keep_only_phase(Capture& capture, std::string_view phase);

// Makes the type `elapsed` of a wall profile sum to `total_ns`, unless it is all zero.
void scale_elapsed_to(Profile& wall, double total_ns);

// Adds the servers' captures to their client's. The servers' elapsed time is taken from the client's waits on sockets.
void add_servers_to_client(Captures& client, Captures servers);

}  // namespace whyslow::profilers
