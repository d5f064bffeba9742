from pathlib import Path

from SCons.Script import DefaultEnvironment

env = DefaultEnvironment()
core = str(Path(env.PioPlatform().get_dir(), "core"))
env.Append(CPPPATH=[core], LIBPATH=[core], CPPDEFINES=[("ARDUINO", 10819)])
env.BuildSources("$BUILD_DIR/core", core)
