// Why the current thread is running a constructor or an exit handler.
//
// The compiler's code is the same at start-up and in dlopen, and at exit and in dlclose, and the C
// library tells nobody which it is. So these look at the stack. In doubt they say no.
#pragma once

namespace gantry {

// The dynamic linker is starting the libraries that the executable needs, which never go away.
bool is_called_at_startup();
// exit() runs the handler itself, rather than through a library's destructors.
bool is_called_by_exit();
// A signal handler is among the callers.
bool is_called_by_signal();

}  // namespace gantry
