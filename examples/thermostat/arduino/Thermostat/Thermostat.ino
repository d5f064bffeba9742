// The tools of ../../thermostat.c, in C++, on an Arduino's Serial.
#include <mcpline.hpp>

using mcpline::field;
using mcpline::param;

enum class Mode : uint8_t { off, heat, cool, automatic };
const char *const modes[] = {"off", "heat", "cool", "auto", nullptr};

struct State {
  mcpline::Text<23> name;
  float temperature, setPoint;
  mcpline::Fixed<1, uint16_t> humidity;
  Mode mode;
  bool fan;

  static mcpline::Fields<State, 6> fields() {
    return {field("name", &State::name),          field("temperature", &State::temperature),
            field("set_point", &State::setPoint), field("humidity", &State::humidity),
            field("mode", &State::mode).choices(modes), field("fan", &State::fan)};
  }
};

struct Entry {
  uint8_t day;
  uint16_t minute;
  float celsius;

  static mcpline::Fields<Entry, 3> fields() {
    return {field("day", &Entry::day).range(0, 6).description("Monday is 0"),
            field("minute", &Entry::minute).range(0, 1439).description("Since midnight"),
            field("celsius", &Entry::celsius).between(5, 30.5).description("Degrees Celsius")};
  }
};

using Entries = mcpline::List<Entry, 28>;

struct Schedule {
  Entries entries;

  static mcpline::Fields<Schedule, 1> fields() { return {field("entries", &Schedule::entries)}; }
};

// Ten tools, a line buffer that holds a full schedule, and an output buffer of 64 bytes.
mcpline::Server<10, 2048, 64> server("thermostat", "1.4.2");

// Takes a sample every 10 ms, and answers after the last.
class Calibration {
public:
  mcpline::Status start(mcpline::Call &call, uint16_t samples) {
    mcpline::Status status = call.defer(ticket);
    if (status.ok()) done = 0, total = samples;
    return status;
  }

  void work() {
    if (!ticket) return;
    if (done == total) {
      if (server.finish(ticket, "calibrated").code != MCPLINE_BUSY) ticket = 0;
    } else if (millis() - sampledAt >= 10) {
      sampledAt = millis();
      if (server.progress(ticket, ++done, total).code == MCPLINE_STALE) ticket = 0;
    }
  }

private:
  mcpline_ticket ticket = 0;
  uint16_t done = 0, total = 0;
  unsigned long sampledAt = 0;
};

// A real device would write an upload to spare flash; this only sums it.
class Upload {
public:
  mcpline::Status take(mcpline_step step, mcpline_str bytes) {
    if (step == MCPLINE_STEP_BEGIN) size = 0, crc = UINT32_MAX;
    for (size_t i = 0; step == MCPLINE_STEP_DATA && i < bytes.size; i++, size++) {
      crc ^= static_cast<uint8_t>(bytes.data[i]);
      for (int shift = 0; shift < 8; shift++) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return {MCPLINE_OK};
  }

  mcpline::Status finish(mcpline::Call &call, mcpline::StreamedBytes, uint32_t crc32) const {
    return crc32 == ~crc ? call.reply(size) : call.fail("bad CRC");
  }

private:
  uint32_t size = 0, crc = 0;
};

// The temperature and the humidity stand in for sensors.
State state = {{"hall"}, 21.3f, 20.5f, {457}, Mode::heat, false};
Schedule schedule;
Calibration calibration;
Upload upload;
mcpline_server_slot slots[1];

void setup() {
  const char *readOnly = R"({"readOnlyHint": true})", *idempotent = R"({"idempotentHint": true})";
  Serial.begin(115200);
  server.serial_line();
  server.slots(slots);
  server.stage([](mcpline_step step, mcpline_str bytes) { return upload.take(step, bytes); });

  server.tool("get_version", "Gives the firmware's version", [] { return "1.4.2"; })
      .annotations(readOnly);
  // A struct that is returned by reference streams, so it may be longer than the output buffer.
  server.tool("get_reading", "Reads the sensors and the settings", []() -> const State & { return state; })
      .annotations(readOnly);
  server.tool("set_fan", "Switches the fan", [](bool fan) { state.fan = fan; return "ok"; }, "fan")
      .annotations(idempotent);
  server.tool("set_name", "Names the room",
              [](const mcpline::Text<23> &name) { state.name = name; return "ok"; }, "name");
  server.tool("set_point", "Sets the target temperature",
              [](float celsius) { state.setPoint = celsius; return "ok"; },
              param("set_point").between(5, 30.5).description("Degrees Celsius"))
      .annotations(idempotent);
  server.tool("set_mode", "Sets the mode", [](Mode mode) { state.mode = mode; return "ok"; },
              param("mode").choices(modes));
  server.tool("set_schedule", "Replaces the weekly schedule",
              [](const Entries &entries) { schedule.entries = entries; return entries.count; }, "entries");
  server.tool("get_schedule", "Reads the weekly schedule", []() -> const Schedule & { return schedule; })
      .annotations(readOnly);
  server.tool("calibrate", "Calibrates the sensor", calibration, &Calibration::start,
              param("samples").range(1, 1000).default_json("10"));
  server.tool("upload_firmware", "Stages a firmware image", upload, &Upload::finish, "image", "crc32");
}

void loop() {
  server.poll(Serial);
  calibration.work();
}
