#pragma once

namespace gantry {

enum class ConstructKind { kEnterData, kExitData, kUpdate, kRegion };

}  // namespace gantry
