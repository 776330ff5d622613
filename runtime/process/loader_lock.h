// Takes the dynamic loader's lock ahead of ours.
//
// Starting libomp or a plugin calls the loader, and may be done only once, so other threads have to
// wait for it. One of those may be running a library's constructor, with the loader's lock in hand.
// They cannot deadlock if whoever does the starting has taken that lock first.
//
// Any thread may call it, while it holds no lock of ours. Calls nest.
#pragma once

#include <functional>

namespace gantry {

void with_loader_lock(const std::function<void()>& work);

}  // namespace gantry
