#include "support/rank.h"

#include <gtest/gtest.h>

#include <array>
#include <map>

namespace gantry {
namespace {

using Figures = std::array<uint32_t, 4>;

Figures read(const std::map<std::string, std::string>& environment) {
  const Rank rank = Rank::read([&](const char* name) {
    const auto found = environment.find(name);
    return found != environment.end() ? found->second.c_str() : nullptr;
  });
  return {rank.number, rank.count, rank.local_number, rank.local_count};
}

Figures under_slurm(const char* node, const char* counts) {
  return read({{"SLURM_PROCID", "9"},
               {"SLURM_STEP_NUM_TASKS", "11"},
               {"SLURM_LOCALID", "1"},
               {"SLURM_NODEID", node},
               {"SLURM_STEP_TASKS_PER_NODE", counts}});
}

TEST(Rank, ComesFromMpiBeforeSlurm) {
  EXPECT_EQ(read({{"OMPI_COMM_WORLD_RANK", "5"},
                  {"OMPI_COMM_WORLD_SIZE", "8"},
                  {"OMPI_COMM_WORLD_LOCAL_RANK", "1"},
                  {"OMPI_COMM_WORLD_LOCAL_SIZE", "4"},
                  {"SLURM_PROCID", "1"},
                  {"SLURM_STEP_NUM_TASKS", "2"},
                  {"SLURM_LOCALID", "0"}}),
            (Figures{5, 8, 1, 4}));
  EXPECT_EQ(read({{"PMI_RANK", "2"},
                  {"PMI_SIZE", "6"},
                  {"MPI_LOCALRANKID", "2"},
                  {"MPI_LOCALNRANKS", "3"}}),
            (Figures{2, 6, 2, 3}));
}

TEST(Rank, FindsItsNodeInSlurmsList) {
  EXPECT_EQ(under_slurm("1", "4(x2),3"), (Figures{9, 11, 1, 4}));
  EXPECT_EQ(under_slurm("2", "4(x2),3"), (Figures{9, 11, 1, 3}));
  for (const char* bad : {"", "4(x2)", "(x", "x,y,z", "4(x0),(x)", "0,0,0"}) {
    EXPECT_EQ(under_slurm("2", bad), (Figures{9, 11, 1, 2})) << bad;
  }
}

TEST(Rank, IsAloneInABatchScriptAndAmongNonsense) {
  const Figures alone = {0, 1, 0, 1};
  EXPECT_EQ(read({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "8"}, {"SLURM_LOCALID", "0"}}), alone);
  for (const char* bad : {"-1", "8", "x", "", "99999999999"}) {
    EXPECT_EQ(read({{"PMI_RANK", bad}, {"PMI_SIZE", "8"}, {"MPI_LOCALRANKID", "0"}}), alone) << bad;
  }
}

TEST(Rank, NamesItsOwnFiles) {
  const Rank third = {.number = 3, .count = 4};
  EXPECT_EQ(third.own_file("a.b/trace.json"), "a.b/trace.rank3.json");
  EXPECT_EQ(third.own_file("a.b/trace"), "a.b/trace.rank3");
  EXPECT_EQ(third.own_file("./.trace"), "./.trace.rank3");
  EXPECT_EQ(Rank().own_file("trace.json"), "trace.json");
}

}  // namespace
}  // namespace gantry
