#include "support/system/core_set.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace gantry {
namespace {

TEST(CoreSet, ReadsTheListsOfLinux) {
  EXPECT_EQ(CoreSet::parse("0-2,8,10-11\n"), CoreSet::parse("11,10,8,2,1,0"));
  EXPECT_EQ(CoreSet::parse("0-2,8,10-11\n").size(), 6U);
  EXPECT_EQ(CoreSet::parse("1-18446744073709551615").size(), CPU_SETSIZE - 1U);
  for (const char* bad : {"", "\n", "1,", "-1", "1-2-3", "3-1", "0-7:2/4", "x"}) {
    EXPECT_EQ(CoreSet::parse(bad).size(), 0U) << bad;
  }
}

TEST(CoreSet, NarrowsOnlyWhereEnoughCoresAreLeft) {
  const CoreSet allowed = CoreSet::parse("4-19");
  const CoreSet node = CoreSet::parse("0-11");
  EXPECT_EQ(allowed.narrowed_to(node, 8), CoreSet::parse("4-11"));
  EXPECT_EQ(allowed.narrowed_to(node, 9), allowed);
  EXPECT_EQ(allowed.narrowed_to(CoreSet(), 1), allowed);
}

TEST(CoreSet, RanksTogetherUseNoMoreCoresThanTheirJobHas) {
  const CoreSet job = CoreSet::parse("0-31");
  EXPECT_EQ(job.share(job, 1), 32U);
  EXPECT_EQ(job.share(job, 8), 4U);
  EXPECT_EQ(CoreSet::parse("0-15").share(job, 8), 4U) << "four ranks on each socket";
  EXPECT_EQ(CoreSet::parse("4-5").share(job, 8), 2U) << "bound to cores of its own";
  EXPECT_EQ(job.share(CoreSet::parse("0"), 1), 32U) << "a launcher that is bound itself";
}

TEST(CoreSet, FindsTheCoresNearADevice) {
  const std::string devices = testing::TempDir() + "pci-devices-" + std::to_string(getpid());
  std::filesystem::create_directories(devices + "/0000:3b:00.0");
  std::ofstream(devices + "/0000:3b:00.0/local_cpulist") << "16-31,48-63\n";
  EXPECT_EQ(CoreSet::near("0000:3b:00.0", devices), CoreSet::parse("16-31,48-63"));
  EXPECT_EQ(CoreSet::near("0000:3c:00.0", devices).size(), 0U);
  EXPECT_EQ(CoreSet::near("", devices).size(), 0U);
  std::filesystem::remove_all(devices);
}

}  // namespace
}  // namespace gantry
