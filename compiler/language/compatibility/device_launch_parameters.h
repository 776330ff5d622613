// Sources include this by habit. The prelude has all that a kernel may use of it.
