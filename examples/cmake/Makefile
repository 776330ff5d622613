# make CC=gantry-cc CXX=gantry-c++ GANTRY_OFFLOAD_ARCH=sm_90
CFLAGS = -O2
CXXFLAGS = -O2

springs: main.o libforces.a
	$(CXX) $(LDFLAGS) $^ -o $@

libforces.a: forces.o energy.o
	$(AR) rcs $@ $^
