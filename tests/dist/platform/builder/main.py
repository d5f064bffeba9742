from SCons.Script import Default, DefaultEnvironment

env = DefaultEnvironment()
processor = [f"-mcpu={env.BoardConfig().get('build.cpu')}", "-mthumb"]
processor += ["-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "--specs=nano.specs"]
env.Replace(
    AR="arm-none-eabi-ar",
    RANLIB="arm-none-eabi-ranlib",
    CC="arm-none-eabi-gcc",
    CXX="arm-none-eabi-g++",
    LINK="arm-none-eabi-gcc",
    PROGNAME="firmware",
)
env.Append(
    CCFLAGS=[*processor, "-Os", "-ffunction-sections", "-Wall", "-Werror"],
    CXXFLAGS=["-std=gnu++11", "-fno-exceptions", "-fno-rtti"],
    LINKFLAGS=[*processor, "--specs=nosys.specs", "-nostartfiles", "-Wl,-Tcore.ld"],
)
Default(env.BuildProgram())
