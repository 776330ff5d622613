// Votes, shuffles and cooperative groups, in warps of any width.
//
// RUN: %hipcc %s -o %t && %run %t
#include <hip/hip_cooperative_groups.h>

#include "on_device.h"

namespace cg = cooperative_groups;

static int lanes;

// The bits of the lanes, in thread i's group of `width`, for which the condition holds.
template <class Condition>
static uint64_t votes(int i, int width, Condition condition) {
  uint64_t bits = 0;
  for (int lane = 0; lane < width; ++lane) {
    bits |= uint64_t{condition(i / width * width + lane)} << lane;
  }
  return bits;
}

static void threads_know_their_place() {
  EXPECT_IN_BLOCK(dim3(5, 7, 3),
                  hipThreadIdx_x + 5 * (hipThreadIdx_y + hipBlockDim_y * hipThreadIdx_z), i);
  EXPECT_IN_BLOCK(dim3(5, 7, 3), __lane_id(), i % lanes);
  const auto blocks =
      on_device<int>(3, 1, [] __device__(int) { return 10 * hipGridDim_x + hipBlockIdx_x; });
  EXPECT_EACH(i, 3, blocks[i], 30 + i);
}

static void barriers_count() {
  EXPECT_IN_BLOCK(100, __syncthreads_count(i % 3 * 2), 66);
  EXPECT_IN_BLOCK(100, !!__syncthreads_or(i == 99) + 2 * !!__syncthreads_or(i == 100), 1);
  EXPECT_IN_BLOCK(100, !!__syncthreads_and(i + 2) + 2 * !!__syncthreads_and(i), 1);
}

static void votes_leave_out_absent_lanes() {
  EXPECT_IN_BLOCK(77, __ballot(i % 3), votes(i, lanes, [](int j) { return j < 77 && j % 3 != 0; }));
  EXPECT_IN_BLOCK(77, __any(i == 70), i >= 64);
  EXPECT_IN_BLOCK(77, __all(i != 3), i >= lanes);
  EXPECT_IN_BLOCK(77, __match_any(i % 5),
                  votes(i, lanes, [=](int j) { return j < 77 && j % 5 == i % 5; }));
}

static void votes_leave_out_lanes_that_are_elsewhere() {
  EXPECT_IN_BLOCK(128, i % 2 != 0 ? __ballot(i % 3) : 0,
                  i % 2 != 0 ? votes(i, lanes, [](int j) { return j % 2 != 0 && j % 3 != 0; }) : 0);
  auto then_wait = [] __device__(int i) {
    const int got = i % 32 < 20 ? __shfl(i, 7, 32) : -1;
    __syncthreads();
    return got;
  };
  EXPECT_IN_BLOCK(128, then_wait(i), i % 32 < 20 ? i / 32 * 32 + 7 : -1);
}

static void lanes_join_again_after_a_branch() {
  auto unmasked = [] __device__(int i) {
    const int got = i % 32 < 16 ? __shfl(i, 3, 16) : i;
    return __shfl_xor(got, 16);
  };
  EXPECT_IN_BLOCK(128, unmasked(i), i % 32 < 16 ? i + 16 : i / 32 * 32 + 3);
  auto masked = [] __device__(int i) {
    int sum = i;
    for (int round = 0; round < 2; ++round) {
      sum = __shfl_xor_sync(~0ULL, sum, 1);
      if (__lane_id() < 3) {
        sum += __shfl_sync(7, 1000 * __lane_id(), 2);
      }
    }
    return sum;
  };
  EXPECT_IN_BLOCK(128, masked(i), i + (i % lanes < 2 ? 4000 : (i % lanes < 4 ? 2000 : 0)));
}

static void lanes_stay_together_in_loops() {
  auto count = [] __device__(int i) {
    long long digits = 0;
    for (int round = 0; round <= i % 4; ++round) {
      digits = 100 * digits + __popcll(__activemask());
      if (i % 2 != round % 2) {
        digits = 100 * digits + __popcll(__ballot(1));
      }
    }
    return 100 * digits + __popcll(__ballot(1));
  };
  auto wanted = [](int i) {
    long long digits = 0;
    for (int round = 0; round <= i % 4; ++round) {
      digits = 100 * digits + lanes / 4 * (4 - round);
      if (i % 2 != round % 2) {
        digits = 100 * digits + lanes / 4 * ((4 - round) / 2);
      }
    }
    return 100 * digits + lanes;
  };
  // NVIDIA does not promise where lanes join.
  SKIP_IF(has_feature("cuda"), "the lanes are scheduled independently");
  EXPECT_IN_BLOCK(128, count(i), wanted(i));
}

static void named_lanes_meet_across_branches() {
  SKIP_IF(has_feature("amdgpu"), "its lanes run in lockstep");
  auto cross = [] __device__(int i) {
    if (i % 2 == 0) {
      return __shfl_xor_sync(~0ULL, 3 * i, 1);
    }
    return __shfl_xor_sync(~0ULL, -i, 1) + 1000;
  };
  EXPECT_IN_BLOCK(128, cross(i), i % 2 == 0 ? -i - 1 : 3 * (i - 1) + 1000);
}

static void shuffles_stay_in_their_groups() {
  for (int width : {1, 8, lanes}) {
    for (int by : {0, 3, 9}) {
      EXPECT_IN_BLOCK(128, __shfl(i, i + by, width), i / width * width + (i + by) % width);
      EXPECT_IN_BLOCK(128, __shfl_up(i, by, width), i % width >= by ? i - by : i);
      EXPECT_IN_BLOCK(128, __shfl_down(i, by, width), i % width + by < width ? i + by : i);
      // Only this one may read from an earlier group.
      EXPECT_IN_BLOCK(128, __shfl_xor(i, by, width), (i ^ by) / width <= i / width ? i ^ by : i);
    }
  }
  EXPECT_IN_BLOCK(70, __shfl_xor(random_bits(i), 1), random_bits(i ^ 1));
  EXPECT_IN_BLOCK(70, __shfl_xor_sync(~0ULL, i / 4.0, 1) * 4, i ^ 1);
}

__device__ cg::thread_block_tile<8> eight() {
  return cg::tiled_partition<8>(cg::tiled_partition<32>(cg::this_thread_block()));
}

static void tiles_divide_a_block() {
  EXPECT_IN_BLOCK(dim3(16, 3, 2), cg::this_thread_block().thread_rank(), i);
  EXPECT_IN_BLOCK(
      96,
      eight().thread_rank() + 100 * eight().meta_group_rank() + 1000 * eight().meta_group_size(),
      i % 8 + i % 32 / 8 * 100 + 4000);
  EXPECT_IN_BLOCK(96, eight().shfl(i, 5) + 1000 * eight().shfl_down(i, 2),
                  i / 8 * 8 + 5 + 1000 * (i % 8 < 6 ? i + 2 : i));
  EXPECT_IN_BLOCK(96, eight().ballot(i % 3), votes(i, 8, [](int j) { return j % 3 != 0; }));
  EXPECT_IN_BLOCK(96, eight().any(i == 9) + 2 * eight().all(i > 16), (i / 8 == 1) + 2 * (i >= 24));
  EXPECT_IN_BLOCK(96, cg::tiled_partition<32>(cg::this_thread_block()).ballot(i % 3),
                  votes(i, 32, [](int j) { return j % 3 != 0; }));
  EXPECT_IN_BLOCK(96, cg::reduce(eight(), i, cg::plus<int>()), i / 8 * 64 + 28);
  EXPECT_IN_BLOCK(96, cg::reduce(eight(), i, cg::less<int>()), i / 8 * 8);
  EXPECT_IN_BLOCK(96, cg::exclusive_scan(eight(), i % 8), i % 8 * (i % 8 - 1) / 2);
}

__device__ int sum_through_memory(cg::thread_group group, int i) {
  __shared__ int cells[128];
  for (int half = group.size() / 2; half > 0; half /= 2) {
    cells[threadIdx.x] = i;
    group.sync();
    i += cells[threadIdx.x ^ half];
    cg::sync(group);
  }
  return i;
}

static void groups_are_passed_without_their_types() {
  EXPECT_IN_BLOCK(128, sum_through_memory(cg::this_thread_block(), i), 127 * 64);
  EXPECT_IN_BLOCK(128, sum_through_memory(cg::tiled_partition(cg::this_thread_block(), 4), i),
                  i / 4 * 16 + 6);
  EXPECT_IN_BLOCK(128, cg::tiled_partition(eight(), 2).thread_rank(), i % 2);
}

static void coalesced_groups_rank_their_lanes() {
  auto part = [] __device__(int i) { return cg::binary_partition(eight(), i % 2); };
  EXPECT_IN_BLOCK(64, cg::reduce(part(i), i, cg::plus<int>()), i / 8 * 32 + 12 + i % 2 * 4);
  EXPECT_IN_BLOCK(64, part(i).ballot(i % 8 >= 4), 0b1100);
  // However the lanes are grouped, each draws a ticket of its own.
  auto draw = [] __device__(int i) {
    __shared__ int next;
    next = 0;
    __syncthreads();
    if (i % 3 != 0) {
      return -1;
    }
    const cg::coalesced_group group = cg::coalesced_threads();
    const int first = group.thread_rank() == 0 ? atomicAdd(&next, group.size()) : 0;
    return static_cast<int>(group.shfl(first, 0) + group.thread_rank());
  };
  uint64_t drawn = 0;
  for (int ticket : on_device<int>(1, 90, draw)) {
    drawn += ticket < 0 ? 0 : uint64_t{1} << ticket;
  }
  EXPECT_EQ(drawn, (1 << 30) - 1);
}

int main(int argc, char** argv) {
  lanes = device_warp_size();
  CASE(threads_know_their_place);
  CASE(barriers_count);
  CASE(votes_leave_out_absent_lanes);
  CASE(votes_leave_out_lanes_that_are_elsewhere);
  CASE(lanes_join_again_after_a_branch);
  CASE(lanes_stay_together_in_loops);
  CASE(named_lanes_meet_across_branches);
  CASE(shuffles_stay_in_their_groups);
  CASE(tiles_divide_a_block);
  CASE(groups_are_passed_without_their_types);
  CASE(coalesced_groups_rank_their_lanes);
  return finish();
}
