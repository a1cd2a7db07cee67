#pragma once

namespace whyslow::agent {

// Allocators such as jemalloc have entries that bypass malloc: operator new, and functions of their own. The agent
// cannot simply define those, because a program that has no such allocator would then find them. So it redirects the
// references to them in the objects that are loaded at the start, and the allocator's own symbols of them.
void intercept_allocator_entries();

// False until the allocator is known.
bool is_outside_allocator(const void* code);

}  // namespace whyslow::agent
