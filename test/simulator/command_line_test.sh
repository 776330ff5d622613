#!/bin/bash
# Tests gantry-sim itself. Usage: command_line_test.sh GANTRY_SIM
set -u
sim=$1
failures=0

# expect STATUS PATTERN ARGUMENT...
expect() {
  local status=$1 pattern=$2 output actual
  shift 2
  output=$("$sim" "$@" 2>&1)
  actual=$?
  if [[ $actual != "$status" || ! $output =~ $pattern ]]; then
    printf 'gantry-sim %s: status %s and:\n%s\nwanted %s and: %s\n\n' "$*" "$actual" "$output" \
      "$status" "$pattern"
    failures=$((failures + 1))
  fi
}

expect 0 '^gantry-sim [0-9]' --version
expect 0 'amdgpu.*level_zero' --help
expect 0 '--devices.*--waive.*--apu' amdgpu --help
expect 0 'missing-barrier +Two operations' amdgpu --rules

expect 3 '^$' amdgpu -- sh -c 'exit 3'
expect 0 '^--seed,--,a b,$' amdgpu -- printf '%s,' --seed -- 'a b'
expect 0 '/lib/gantry/sim/amdgpu(:|$)' amdgpu -- printenv LD_LIBRARY_PATH
expect 0 '/amdgpu/rocr-5.2(:|$)' amdgpu --old-rocr -- printenv LD_LIBRARY_PATH
expect 0 '^copy:1,hsa_init:2$' amdgpu --fail copy:1 --fail hsa_init:2 -- \
  printenv GANTRY_SIM_AMDGPU_FAIL
expect 0 '^$' amdgpu --seed 5 -- "$sim" amdgpu -- printenv GANTRY_SIM_AMDGPU_SEED

expect 2 'no program to run' amdgpu
expect 127 "cannot run 'no-such-program'" amdgpu -- no-such-program
expect 2 "'17' is not a number from 0 to 16" amdgpu --devices 17 -- true
expect 2 "'-1' is not a number" amdgpu --seed=-1 -- true
expect 2 "cannot simulate 'gfx1030'" amdgpu --arch gfx90a,gfx1030 -- true
expect 2 'no APU has a gfx90a' amdgpu --apu --arch gfx90a -- true
expect 2 "cannot waive 'tidiness'" amdgpu --waive missing-barrier,tidiness -- true
expect 2 "'hsa_init:0' is not a failure" amdgpu --fail hsa_init:0 -- true
expect 2 "cannot fail 'hsa_inti'" amdgpu --fail hsa_inti:1 -- true
expect 2 "cannot fail 'malloc'" amdgpu --fail malloc:1 -- true

expect 2 'needs --vendor-runtime' amdgpu --rocr conda -- true
expect 2 'steer our stand-in' amdgpu --vendor-runtime --fail copy:1 -- true
if [[ -e ${sim%/*}/../lib/gantry/sim/amdgpu/kfd ]]; then
  expect 2 "there is no libhsa-runtime64.so.1 in '/nowhere'" amdgpu --vendor-runtime \
    --rocr /nowhere -- true
  LD_PRELOAD=libm.so.6 expect 0 '^libm.so.6 libgantry-sim-kfd.so$' amdgpu --vendor-runtime -- \
    printenv LD_PRELOAD
  # The rest of a program's files and folders are its own.
  folder=$(mktemp -d)
  expect 0 '^made$' amdgpu --vendor-runtime -- sh -c "echo >$folder/made && ls $folder"
  printf 'gfx90a\0' >"$folder/libhsa-runtime64.so.1"
  expect 2 'is older than the gfx942' amdgpu --vendor-runtime --rocr "$folder" --apu -- true
  rm -r "$folder"
fi

expect 0 '--driver.*--loader' level_zero --help
expect 0 'not-resident +Memory that' level_zero --rules
expect 2 "cannot simulate 'gfx90a': the chips are pvc" level_zero --arch gfx90a -- true
expect 2 "cannot simulate 'newer': the drivers are new, old" level_zero --driver newer -- true
expect 2 "cannot waive 'missing-barrier'" level_zero --waive missing-barrier -- true
if [[ -e ${sim%/*}/../lib/gantry/sim/level_zero/driver.so ]]; then
  expect 0 $'^1\n1$' level_zero -- \
    printenv ZE_ENABLE_VALIDATION_LAYER ZE_ENABLE_PARAMETER_VALIDATION
  expect 0 $'^5\n6$' amdgpu --seed 5 -- "$sim" level_zero --seed 6 -- \
    printenv GANTRY_SIM_AMDGPU_SEED GANTRY_SIM_LEVEL_ZERO_SEED
  expect 2 "there is no libze_loader.so.1 in '/nowhere'" level_zero --loader /nowhere -- true
  expect 2 "cannot fail 'zeMemAloc'" level_zero --fail zeMemAloc:1 -- true
fi

exit $((failures != 0))
