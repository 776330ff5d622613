// Which device runs a construct, and what several devices share: nothing.
// RUN: %cc %s -o %t && %run %t

#include "device_memory.h"

static int number_of_the_default_device(void) {
  int number = -99;
#pragma omp target map(from : number)
  number = omp_is_initial_device() ? -1 : omp_get_device_num();
  return number;
}

static void the_host_comes_after_the_devices(void) {
  EXPECT(omp_get_num_devices() >= (has_feature("several-devices") ? 2 : 1));
  EXPECT_EQ(omp_get_initial_device(), omp_get_num_devices());
  EXPECT_EQ(omp_get_device_num(), omp_get_initial_device());
  EXPECT(omp_is_initial_device());
}

// The host's number is the device count, so the last iteration runs on the host.
static void a_region_knows_its_device(void) {
  SKIP_ON_STOCK_CPU("gives the host's number");
  for (int device = 0; device <= omp_get_num_devices(); device++) {
    int in_initial_thread = -99, on_host = -1, wrong_workers = 0;
#pragma omp target device(device) map(from : in_initial_thread, on_host)
    {
      in_initial_thread = omp_get_device_num();
      on_host = omp_is_initial_device();
    }
#pragma omp target parallel device(device) num_threads(4) reduction(+ : wrong_workers)
    wrong_workers += omp_get_device_num() != device;
    EXPECT_EQ(in_initial_thread, device);
    EXPECT_EQ(on_host != 0, device == HOST);
    EXPECT_EQ(wrong_workers, 0);
  }
  EXPECT_EQ(omp_get_device_num(), HOST);
}

static void each_thread_has_its_own_default_device(void) {
  SKIP_ON_STOCK_CPU("gives the host's number");
#pragma omp parallel for num_threads(4)
  for (int device = 0; device < omp_get_num_devices(); device++) {
    int before = omp_get_default_device();
    omp_set_default_device(device);
    EXPECT_EQ(number_of_the_default_device(), device);
    omp_set_default_device(before);
  }
  EXPECT_EQ(number_of_the_default_device(), 0);
}

static void mappings_belong_to_one_device(void) {
  int count = omp_get_num_devices();
  int x = 0;
  for (int device = 0; device < count; device++) {
    EXPECT(!omp_target_is_present(&x, device));
    x = 100 * device;
#pragma omp target enter data map(to : x) device(device)
  }
  for (int device = 0; device < count; device++) {
#pragma omp target map(tofrom : x) device(device)
    x += 1;
  }
  for (int device = 0; device < count; device++) {
#pragma omp target exit data map(from : x) device(device)
    EXPECT_EQ(x, 100 * device + 1);
  }
}

static void data_constructs_on_the_host_do_nothing(void) {
  int x = 1;
#pragma omp target data map(to : x) device(HOST)
  {
#pragma omp target map(to : x) device(HOST)
    x = 2;
#pragma omp target update from(x) device(HOST)
    EXPECT(!present(&x));
  }
  EXPECT_EQ(x, 2);
}

static void devices_share_out_one_loop(void) {
  SKIP_ON_STOCK_CPU("hangs on teams with nowait");
  enum { kShare = 100 };
  int count = omp_get_num_devices();
  int* squares = calloc(count * kShare, sizeof *squares);
  for (int device = 0; device < count; device++) {
    int first = device * kShare;
#pragma omp target teams distribute parallel for device(device) nowait map( \
        from : squares[first : kShare])
    for (int i = first; i < first + kShare; i++) {
      squares[i] = i * i;
    }
  }
#pragma omp taskwait
  EXPECT_EACH(i, count * kShare, squares[i], i * i);
  free(squares);
}

int main(int argc, char** argv) {
  CASE(the_host_comes_after_the_devices);
  CASE(a_region_knows_its_device);
  CASE(each_thread_has_its_own_default_device);
  CASE(mappings_belong_to_one_device);
  CASE(data_constructs_on_the_host_do_nothing);
  CASE(devices_share_out_one_loop);
  return finish();
}
