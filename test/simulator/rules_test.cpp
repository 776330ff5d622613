// Each scenario is run twice: as a correct program, which must pass, and with one mistake, which
// must be stopped under the rule's name.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "simulators/hsa/rules.h"
#include "test/simulator/session.h"

namespace gantry::sim::test {
namespace {

constexpr hsa_fence_scope_t kNone = HSA_FENCE_SCOPE_NONE;
constexpr hsa_fence_scope_t kAgent = HSA_FENCE_SCOPE_AGENT;
constexpr hsa_fence_scope_t kSystem = HSA_FENCE_SCOPE_SYSTEM;
constexpr uint32_t kFineGrained = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;

struct Scenario {
  std::string rule;
  std::string mistake;
  void (*play)(Session& s, bool wrong);
  std::string chip = "gfx90a";
};

void* lock(void* host, size_t size = kBufferBytes) {
  void* alias = nullptr;
  must(hsa_amd_memory_lock(host, size, nullptr, 0, &alias));
  return alias;
}

hsa_kernel_dispatch_packet_t fill(const Session& s) {
  return s.dispatch("fill", {s.device_buffer(), nullptr, 1});
}

// One kernel writes a buffer, and the next in the queue reads it.
void write_then_read(Session& s, Header writer, Header reader) {
  uint32_t* buffer = s.device_buffer();
  hsa_signal_t written = s.submit(s.dispatch("fill", {buffer, nullptr, 1}, writer));
  s.wait(s.submit(s.dispatch("copy", {s.host_buffer(), buffer}, reader)));
  s.wait(written);
}

void survive_a_page_fault(const Session& s) {
  static hsa_signal_t reported;
  reported = s.new_signal();
  auto on_event = [](const hsa_amd_event_t*, void*) {
    hsa_signal_store_screlease(reported, 0);
    return HSA_STATUS_SUCCESS;
  };
  must(hsa_amd_register_system_event_handler(on_event, nullptr));
  s.submit(s.dispatch("fill", {}));
  s.wait(reported);
}

// clang-format off
const std::vector<Scenario> kScenarios{
  {"packet-format", "reserved_field", [](Session& s, bool wrong) {
    auto packet = fill(s);
    packet.reserved2 = wrong ? 1 : 0;
    s.wait(s.submit(packet));
  }},
  {"packet-format", "group_too_large", [](Session& s, bool wrong) {
    auto packet = fill(s);
    packet.workgroup_size_x = wrong ? 1025 : 1024;
    s.wait(s.submit(packet));
  }},
  {"packet-overwritten", "written_after_header", [](Session& s, bool wrong) {
    hsa_signal_t gate = s.block_queue();
    hsa_signal_t done = s.submit(fill(s));
    if (wrong) {
      static_cast<hsa_kernel_dispatch_packet_t*>(s.queue->base_address)[1].grid_size_x = 32;
    }
    hsa_signal_store_screlease(gate, 0);
    s.wait(done);
  }},
  {"publish-order", "second_before_first", [](Session& s, bool wrong) {
    auto packet = fill(s);
    hsa_queue_add_write_index_relaxed(s.queue, 2);
    s.publish(s.queue, wrong ? 1 : 0, &packet);
    hsa_signal_store_screlease(s.queue->doorbell_signal, wrong ? 1 : 0);
    s.wait(packet.completion_signal);
  }},
  {"doorbell-value", "one_past_the_packet", [](Session& s, bool wrong) {
    auto packet = fill(s);
    s.publish(s.queue, hsa_queue_add_write_index_relaxed(s.queue, 1), &packet);
    hsa_signal_store_screlease(s.queue->doorbell_signal, wrong ? 1 : 0);
    s.wait(packet.completion_signal);
  }},
  {"doorbell-value", "queue_overrun", [](Session& s, bool wrong) {
    s.block_queue();
    auto packet = s.barrier({});
    for (uint32_t count = 1; count < s.queue->size; ++count) {
      s.submit(packet);
    }
    if (wrong) {
      hsa_signal_store_screlease(s.queue->doorbell_signal, hsa_queue_add_write_index_relaxed(s.queue, 1));
    }
  }},
  {"doorbell-value", "falling_on_single_producer", [](Session& s, bool wrong) {
    hsa_queue_t* queue = s.new_queue(wrong ? HSA_QUEUE_TYPE_SINGLE : HSA_QUEUE_TYPE_MULTI);
    s.submit(s.barrier({}), queue);
    s.submit(s.barrier({}), queue);
    hsa_signal_store_screlease(queue->doorbell_signal, 0);
  }},
  {"invalid-kernel", "code_for_descriptor", [](Session& s, bool wrong) {
    auto packet = fill(s);
    packet.kernel_object += wrong ? 8 : 0;
    s.wait(s.submit(packet));
  }},
  {"segment-size", "static_lds_left_out", [](Session& s, bool wrong) {
    auto packet = s.dispatch("index_lds", {});
    packet.group_segment_size -= wrong ? 4 : 0;
    s.wait(s.submit(packet));
  }},
  {"kernarg-memory", "other_pool", [](Session& s, bool wrong) {
    auto packet = fill(s);
    if (wrong) {
      packet.kernarg_address = std::memcpy(s.host_buffer(), packet.kernarg_address, sizeof(Arguments));
    }
    s.wait(s.submit(packet));
  }},
  {"kernarg-reused", "changed_in_flight", [](Session& s, bool wrong) {
    hsa_signal_t gate = s.block_queue();
    auto packet = fill(s);
    s.submit(packet);
    static_cast<Arguments*>(packet.kernarg_address)->value = wrong ? 2 : 1;
    hsa_signal_store_screlease(gate, 0);
    s.wait(packet.completion_signal);
  }},
  {"kernarg-reused", "finished_but_not_awaited", [](Session& s, bool wrong) {
    uint32_t* result = s.host_buffer();
    auto packet = s.dispatch("fill", {result, nullptr, 1});
    s.submit(packet);
    // Neither a result nor the read index says that a kernel has completed.
    s.submit(s.barrier({}));
    while (hsa_queue_load_read_index_scacquire(s.queue) < 2) {
    }
    if (!wrong) {
      s.wait(packet.completion_signal);
    }
    static_cast<Arguments*>(packet.kernarg_address)->value = 2;
    packet.completion_signal = s.new_signal();
    s.wait(s.submit(packet));
  }},
  {"queue-not-drained", "destroyed_after_submit", [](Session& s, bool wrong) {
    hsa_signal_t done = s.submit(fill(s));
    if (!wrong) {
      s.wait(done);
    }
    must(hsa_queue_destroy(s.queue));
  }},

  {"missing-barrier", "no_barrier_bit", [](Session& s, bool wrong) {
    write_then_read(s, {}, {!wrong});
  }},
  {"missing-barrier", "two_queues", [](Session& s, bool wrong) {
    uint32_t* buffer = s.device_buffer();
    hsa_queue_t* other = s.new_queue();
    hsa_signal_t written = s.submit(s.dispatch("fill", {buffer, nullptr, 1}));
    s.submit(s.barrier(wrong ? hsa_signal_t{} : written), other);
    s.wait(s.submit(s.dispatch("fill", {buffer, nullptr, 2}), other));
    s.wait(written);
  }},
  {"missing-barrier", "copy_over_a_kernels_input", [](Session& s, bool wrong) {
    uint32_t* buffer = s.device_buffer();
    hsa_signal_t read = s.submit(s.dispatch("copy", {s.host_buffer(), buffer}));
    s.wait(s.copy(buffer, s.host_buffer(), {wrong ? s.new_signal(0) : read}));
    s.wait(read);
  }},
  {"missing-barrier", "two_copies_on_one_engine", [](Session& s, bool wrong) {
    uint32_t* buffer = s.device_buffer();
    hsa_signal_t first = s.copy(buffer, s.host_buffer());
    s.wait(s.copy(s.host_buffer(), buffer, {wrong ? s.new_signal(0) : first}));
    s.wait(first);
  }},
  {"missing-barrier", "only_if_a_byte_is_shared", [](Session& s, bool wrong) {
    auto* buffer = reinterpret_cast<char*>(s.device_buffer(2 * kBufferBytes));
    hsa_signal_t filled = s.submit(s.dispatch("fill", {buffer, nullptr, 1}));
    s.wait(s.copy(buffer + kBufferBytes - (wrong ? 1 : 0), s.host_buffer()));
    s.wait(filled);
  }},
  {"missing-release", "between_kernels", [](Session& s, bool wrong) {
    write_then_read(s, {true, kNone, wrong ? kNone : kAgent}, {true, kAgent, kNone});
  }},
  {"missing-release", "agent_scope_before_copy", [](Session& s, bool wrong) {
    uint32_t* buffer = s.device_buffer();
    s.submit(s.dispatch("fill", {buffer, nullptr, 1}, {true, kAgent, kAgent}));
    hsa_signal_t released = s.submit(s.barrier({}, {true, kNone, wrong ? kAgent : kSystem}));
    s.wait(s.copy(s.host_buffer(), buffer, {released}));
  }},
  {"missing-release", "locked_range", [](Session& s, bool wrong) {
    std::vector<uint32_t> host(64);
    s.wait(s.submit(s.dispatch("fill", {lock(host.data()), nullptr, 1}, {true, kSystem, wrong ? kAgent : kSystem})));
    must(hsa_amd_memory_unlock(host.data()));
  }},
  {"missing-acquire", "between_kernels", [](Session& s, bool wrong) {
    write_then_read(s, {}, {true, wrong ? kNone : kAgent});
  }},
  {"missing-acquire", "agent_scope_after_copy", [](Session& s, bool wrong) {
    uint32_t* buffer = s.device_buffer();
    s.submit(s.barrier(s.copy(buffer, s.host_buffer()), {false, wrong ? kAgent : kSystem}));
    s.wait(s.submit(s.dispatch("copy", {s.host_buffer(), buffer}, {false, kAgent})));
  }},

  {"host-touched-device-memory", "read", [](Session& s, bool wrong) {
    volatile uint32_t* buffer = wrong ? s.device_buffer() : s.host_buffer();
    must_hold(*buffer == 0);
  }},
  {"no-access-grant", "kernel_on_host_pool", [](Session& s, bool wrong) {
    s.run("fill", {wrong ? s.allocate(s.cpu, kFineGrained) : s.host_buffer(), nullptr, 1});
  }},
  {"no-access-grant", "grant_replaced", [](Session& s, bool wrong) {
    uint32_t* buffer = s.host_buffer();
    must(hsa_amd_agents_allow_access(1, &s.gpus.at(wrong ? 1 : 0), nullptr, buffer));
    s.wait(s.copy(s.device_buffer(), buffer));
  }},
  {"dropped-atomic", "float_in_host_pool", [](Session& s, bool wrong) {
    s.run("add_float", {wrong ? s.host_buffer() : s.device_buffer()});
  }},
  {"dropped-atomic", "float_in_own_fine_pool_of_radeon", [](Session& s, bool wrong) {
    s.run(wrong ? "add_float" : "set_bit", {s.allocate(s.gpus[0], kFineGrained)});
  }, "gfx1100"},
  {"dropped-atomic", "or_in_host_pool", [](Session& s, bool wrong) {
    s.run(wrong ? "set_bit" : "add_and_swap", {s.host_buffer()});
  }},
  {"dropped-atomic", "or_in_host_pool_of_radeon", [](Session& s, bool wrong) {
    s.run(wrong ? "set_bit" : "add_and_swap", {s.host_buffer()});
  }, "gfx1100"},
  {"dropped-atomic", "or_in_fine_pool_of_peer", [](Session& s, bool wrong) {
    uint32_t* buffer = s.allocate(s.gpus.at(wrong ? 1 : 0), kFineGrained);
    must(hsa_amd_agents_allow_access(2, s.gpus.data(), nullptr, buffer));
    s.run("set_bit", {buffer});
  }},
  {"out-of-bounds", "kernel", [](Session& s, bool wrong) {
    s.run("fill", {s.device_buffer(kBufferBytes - (wrong ? 1 : 0)), nullptr, 1});
  }},
  {"out-of-bounds", "last_of_many_waves", [](Session& s, bool wrong) {
    auto packet = s.dispatch("fill", {s.device_buffer(8 * kBufferBytes - (wrong ? 4 : 0)), nullptr, 1});
    packet.grid_size_x = 8 * 64;
    s.wait(s.submit(packet));
  }},
  {"out-of-bounds", "kernel_before_the_start", [](Session& s, bool wrong) {
    s.run("copy", {s.host_buffer(), s.device_buffer() - (wrong ? 1 : 0)});
  }},
  {"out-of-bounds", "copy", [](Session& s, bool wrong) {
    s.wait(s.copy(s.device_buffer(kBufferBytes - (wrong ? 1 : 0)), s.host_buffer()));
  }},
  {"lds-out-of-bounds", "index", [](Session& s, bool wrong) {
    s.run("index_lds", {nullptr, nullptr, wrong ? 256U : 255U});
  }},
  {"stack-overflow", "index", [](Session& s, bool wrong) {
    s.run("index_stack", {nullptr, nullptr, wrong ? 100U : 15U});
  }},
  {"freed-in-use", "during_copy", [](Session& s, bool wrong) {
    uint32_t* buffer = s.device_buffer();
    hsa_signal_t done = s.copy(buffer, s.host_buffer());
    if (!wrong) {
      s.wait(done);
    }
    must(hsa_amd_memory_pool_free(buffer));
  }},
  {"locked-pool-memory", "pinned_twice", [](Session& s, bool wrong) {
    std::vector<uint32_t> host(64);
    lock(wrong ? s.host_buffer() : host.data());
  }},
  {"unmapped-while-locked", "munmap_first", [](Session& /*s*/, bool wrong) {
    void* page = mmap(nullptr, kBufferBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    lock(page);
    if (wrong) {
      munmap(page, kBufferBytes);
    }
    must(hsa_amd_memory_unlock(page));
  }},

  {"unpinned-copy", "pageable", [](Session& s, bool wrong) {
    std::vector<uint32_t> host(64);
    s.wait(s.copy(s.device_buffer(), wrong ? host.data() : s.host_buffer()));
  }},
  {"unpinned-copy", "host_address_of_a_lock", [](Session& s, bool wrong) {
    std::vector<uint32_t> host(64);
    void* alias = lock(host.data());
    s.wait(s.copy(s.device_buffer(), wrong ? host.data() : alias));
  }},
  {"overlapping-copy", "by_one_word", [](Session& s, bool wrong) {
    uint32_t* buffer = s.device_buffer(2 * kBufferBytes);
    s.wait(s.copy(buffer + (wrong ? 63 : 64), buffer));
  }},
  {"copy-source-changed", "staging_reused", [](Session& s, bool wrong) {
    hsa_signal_t gate = s.new_signal();
    s.copy(s.device_buffer(), s.host_buffer(), {gate});
    uint32_t* staging = s.host_buffer();
    hsa_signal_t done = s.copy(s.device_buffer(), staging);
    staging[5] = wrong ? 1 : 0;
    hsa_signal_store_screlease(gate, 0);
    s.wait(done);
  }},
  {"shared-copy-signal", "counting_two", [](Session& s, bool wrong) {
    hsa_signal_t shared = s.new_signal(2);
    for (hsa_signal_t signal : {shared, wrong ? shared : s.new_signal()}) {
      must(hsa_amd_memory_async_copy(s.device_buffer(), s.gpus[0], s.host_buffer(), s.cpu, 4, 0, nullptr, signal));
    }
  }},
  {"future-dependency", "submitted_in_reverse", [](Session& s, bool wrong) {
    hsa_signal_t first_done = s.new_signal();
    if (wrong) {
      s.copy(s.device_buffer(), s.host_buffer(), {first_done});
    }
    must(hsa_amd_memory_async_copy(s.device_buffer(), s.gpus[0], s.host_buffer(), s.cpu, 4, 0, nullptr, first_done));
    s.wait(s.copy(s.device_buffer(), s.host_buffer(), {first_done}));
  }},

  {"signal-in-use", "reset_under_a_barrier", [](Session& s, bool wrong) {
    hsa_signal_t copied = s.copy(s.device_buffer(), s.host_buffer());
    hsa_signal_t passed = s.submit(s.barrier(copied));
    s.wait(wrong ? copied : passed);
    hsa_signal_store_relaxed(copied, 1);
  }},
  {"signal-in-use", "destroyed_before_completion", [](Session& s, bool wrong) {
    hsa_signal_t done = s.submit(fill(s));
    if (!wrong) {
      s.wait(done);
    }
    must(hsa_signal_destroy(done));
  }},
  {"signal-in-use", "destroyed_under_a_handler", [](Session& s, bool wrong) {
    hsa_signal_t watched = s.new_signal();
    must(hsa_amd_signal_async_handler(watched, HSA_SIGNAL_CONDITION_EQ, 0, [](hsa_signal_value_t, void*) { return false; }, nullptr));
    must(hsa_signal_destroy(wrong ? watched : s.new_signal()));
  }},
  {"counting-dependency", "timeline", [](Session& s, bool wrong) {
    s.submit(s.barrier(s.new_signal(wrong ? INT64_MAX : 1)));
  }},
  {"invalid-handle", "destroyed_signal", [](Session& s, bool wrong) {
    hsa_signal_t signal = s.new_signal();
    must(hsa_signal_destroy(wrong ? signal : s.new_signal()));
    hsa_signal_load_relaxed(signal);
  }},
  {"invalid-handle", "queue_after_shut_down", [](Session& s, bool wrong) {
    if (!wrong) {
      must(hsa_init());
    }
    must(hsa_shut_down());
    must(hsa_init());
    hsa_queue_load_read_index_relaxed(s.queue);
  }},
  {"executable-in-use", "destroyed_after_submit", [](Session& s, bool wrong) {
    hsa_signal_t done = s.submit(fill(s));
    if (!wrong) {
      s.wait(done);
    }
    must(hsa_executable_destroy(s.executable));
  }},
  {"reader-lifetime", "reader_first", [](Session& s, bool wrong) {
    if (!wrong) {
      must(hsa_executable_destroy(s.executable));
    }
    must(hsa_code_object_reader_destroy(s.reader));
  }},
  {"reader-lifetime", "image_first", [](Session& s, bool wrong) {
    must(hsa_executable_destroy(s.executable));
    s.image[0] += wrong ? 1 : 0;
    must(hsa_code_object_reader_destroy(s.reader));
  }},
  {"faulted-queue-destroyed", "at_exit", [](Session& s, bool wrong) {
    survive_a_page_fault(s);
    must(hsa_queue_destroy(wrong ? s.queue : s.new_queue()));
  }},
  {"unreported-fault", "on_another_queue", [](Session& s, bool wrong) {
    survive_a_page_fault(s);
    s.wait(s.submit(wrong ? s.dispatch("fill", {}) : fill(s), s.new_queue()));
  }},
  {"blocked-handler", "waits_for_a_kernel", [](Session& s, bool wrong) {
    static hsa_signal_t begun, done, ended;
    auto packet = wrong ? s.dispatch("index_stack", {}) : fill(s);
    begun = s.new_signal();
    ended = s.new_signal();
    done = packet.completion_signal;
    auto handler = [](hsa_signal_value_t, void*) {
      hsa_signal_store_screlease(begun, 0);
      Session::wait(done);
      hsa_signal_store_screlease(ended, 0);
      return false;
    };
    must(hsa_amd_signal_async_handler(s.new_signal(0), HSA_SIGNAL_CONDITION_EQ, 0, handler, nullptr));
    s.wait(begun);
    s.wait(s.submit(packet));
    s.wait(ended);
  }},
  {"used-after-fork", "allocation", [](Session& s, bool wrong) {
    if (fork() == 0) {
      if (wrong) {
        s.device_buffer();
      }
      _exit(0);
    }
    int status = 0;
    wait(&status);
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
  }},
};
// clang-format on

[[noreturn]] void play(const Scenario& scenario, bool wrong) {
  {
    set_option("ARCH", scenario.chip);
    Session session(scenario.chip + "-O2");
    scenario.play(session, wrong);
  }
  _exit(0);
}

class RuleDeathTest : public testing::TestWithParam<size_t> {};

TEST_P(RuleDeathTest, StopsOnlyTheMistake) {
  const Scenario& scenario = kScenarios[GetParam()];
  // The rules about page faults need some, which are announced.
  const std::string start = scenario.rule.find("fault") != std::string::npos
                                ? "^(gantry-sim: kernel fill [^\n]*\n)+"
                                : "^";
  EXPECT_EXIT(play(scenario, false), testing::ExitedWithCode(0), start + "$");
  EXPECT_EXIT(play(scenario, true), testing::ExitedWithCode(kStoppedStatus),
              start + "gantry-sim: broken rule '" + scenario.rule + "'");
}

INSTANTIATE_TEST_SUITE_P(Each, RuleDeathTest, testing::Range<size_t>(0, kScenarios.size()),
                         [](const auto& parameter) {
                           std::string name = kScenarios[parameter.param].rule + "_" +
                                              kScenarios[parameter.param].mistake;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST(Rules, EachHasAScenarioAndIsInTheManual) {
  std::ifstream file(MANUAL);
  std::string manual(std::istreambuf_iterator<char>(file), {});
  for (const Rule& rule : hsa::kRules) {
    EXPECT_NE(std::ranges::count(kScenarios, rule.name, &Scenario::rule), 0) << rule.name;
    EXPECT_NE(manual.find("| `" + std::string(rule.name) + "` |"), std::string::npos) << rule.name;
  }
}

TEST(RulesDeathTest, WaivingOneLeavesTheOthers) {
  auto unpinned_then_too_long = [] {
    set_option("WAIVE", "signal-in-use,unpinned-copy");
    Session s;
    std::vector<uint32_t> host(64, 7);
    uint32_t* pinned = s.host_buffer();
    s.wait(s.copy(pinned, host.data()));
    must_hold(pinned[63] == 7);
    s.copy(s.device_buffer(4), pinned);
  };
  EXPECT_EXIT(unpinned_then_too_long(), testing::ExitedWithCode(kStoppedStatus),
              "^gantry-sim: broken rule 'out-of-bounds'");
}

}  // namespace
}  // namespace gantry::sim::test
