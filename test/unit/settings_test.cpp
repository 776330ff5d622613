#include "support/settings.h"

#include <gmock/gmock.h>

#include "support/bytes.h"

namespace gantry {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Settings with(const std::string& entry) {
  const char* environment[] = {entry.c_str(), nullptr};
  return Settings(environment);
}

TEST(Settings, EveryDefaultIsValid) {
  for (const SettingDeclaration& declared : declared_settings()) {
    EXPECT_TRUE(declared.default_text.empty() || declared.type.parse(declared.default_text))
        << declared.name;
  }
}

TEST(Settings, SizesTakeUnitsInAnySpelling) {
  for (const char* text :
       {"2097152", "2M", "2m", "2MB", "2MiB", " 2 mib\r", "2048K", "0x200000", "+2M", "2097152B"}) {
    Settings read = with(std::string("GANTRY_CACHE_LIMIT=") + text);
    EXPECT_EQ(read.number(Setting::kCacheLimit), 2 * kMiB) << text;
    EXPECT_THAT(read.warnings(), IsEmpty());
  }
}

TEST(Settings, ABadValueGivesOneWarningAndTheDefault) {
  for (std::string text : {"lots", "-1", "1.5M", "1,000", "2MM", "M", "99999999999G", "1e6"}) {
    Settings read = with("GANTRY_CACHE_LIMIT=" + text);
    EXPECT_EQ(read.number(Setting::kCacheLimit), kGiB) << text;
    EXPECT_FALSE(read.is_set(Setting::kCacheLimit));
    EXPECT_THAT(read.warnings(), ElementsAre(AllOf(HasSubstr("GANTRY_CACHE_LIMIT='" + text),
                                                   HasSubstr("default, 1G"))));
  }
  EXPECT_THAT(with("GANTRY_HOST_DEVICES=65").warnings(), ElementsAre(HasSubstr("from 1 to 64")));
}

TEST(Settings, SwitchesChoicesAndMasks) {
  for (std::string text : {"1", "ON", "True", " yes "}) {
    EXPECT_TRUE(with("OMPX_APU_MAPS=" + text).is_on(Setting::kApuMaps)) << text;
  }
  for (std::string text : {"0", "Off", "FALSE", "no"}) {
    Settings read = with("LIBOMPTARGET_AMDGPU_HSA_QUEUE_BUSY_TRACKING=" + text);
    EXPECT_FALSE(read.is_on(Setting::kAmdgpuBusyTracking)) << text;
  }
  EXPECT_EQ(with("GANTRY_LOG=Trace").number(Setting::kLog), 4);
  EXPECT_EQ(with("LIBOMPTARGET_INFO=-1").number(Setting::kInfo), UINT32_MAX);
  EXPECT_EQ(with("LIBOMPTARGET_INFO=0x30").number(Setting::kInfo), 48);
}

TEST(Settings, ChipStarsNamesSetOurs) {
  EXPECT_EQ(with("CHIP_BE=level0").text(Setting::kPlugins), "level_zero");
  EXPECT_FALSE(with("CHIP_BE=default").is_set(Setting::kPlugins));
  EXPECT_EQ(with("CHIP_LOGLEVEL=Crit\r").number(Setting::kLog),
            with("GANTRY_LOG=error").number(Setting::kLog));
  EXPECT_EQ(with("CHIP_DEVICE_TYPE=pocl").number(Setting::kDeviceType),
            with("GANTRY_DEVICE_TYPE=cpu").number(Setting::kDeviceType));
  EXPECT_FALSE(with("CHIP_LAZY_JIT=0").is_on(Setting::kLazyLoad));
  EXPECT_TRUE(with("CHIP_RTC_SAVE_TEMPS=1").is_on(Setting::kSaveTemps));
  EXPECT_THAT(with("CHIP_LOGLEVEL=loud").warnings(), ElementsAre(HasSubstr("CHIP_LOGLEVEL")));
}

TEST(Settings, OurOwnNameWinsInEitherOrder) {
  const char* ours_first[] = {"GANTRY_LAZY_LOAD=1", "CHIP_LAZY_JIT=0", nullptr};
  const char* ours_last[] = {"CHIP_LAZY_JIT=0", "GANTRY_LAZY_LOAD=1", nullptr};
  EXPECT_TRUE(Settings(ours_first).is_on(Setting::kLazyLoad));
  EXPECT_TRUE(Settings(ours_last).is_on(Setting::kLazyLoad));
}

TEST(Settings, AMisspeltNameIsReported) {
  EXPECT_THAT(with("GANTRY_PLUGIN=host").warnings(),
              ElementsAre(HasSubstr("mean GANTRY_PLUGINS?")));
  EXPECT_THAT(with("GANTRY_SIM_SEED=1").warnings(), IsEmpty());
  EXPECT_THAT(with("GANTRY_LOG=").warnings(), IsEmpty());
}

TEST(Settings, AValueCannotForgeALogLine) {
  EXPECT_THAT(with("GANTRY_LOG=a\nb").warnings(), ElementsAre(HasSubstr("'a\\x0ab'")));
}

TEST(Settings, ANameCannotForgeALogLine) {
  EXPECT_THAT(with("GANTRY_L\nG=info").warnings(), ElementsAre(HasSubstr("'GANTRY_L\\x0aG' is")));
}

}  // namespace
}  // namespace gantry
