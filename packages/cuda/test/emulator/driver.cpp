// Stands in for libcuda and NVRTC, so that the backend can be tested without a GPU. Kernels are built by the host's
// compiler. Work is put off until something waits for it, so that a missing wait gives a wrong answer.
#include <dlfcn.h>
#include <unistd.h>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <functional>
#include <map>
#include <sstream>
#include <string>
#include "threads.h"

enum { success = 0, invalidValue = 1, outOfMemory = 2, noDevice = 100, notReady = 600, launchFailed = 719 };

static size_t setting(const char* name, size_t fallback) {
  const char* text = getenv(name);
  return text ? strtoull(text, nullptr, 10) : fallback;
}

static std::deque<std::function<void()>> pending;
static size_t queued, finished;
static int stickyError;
static std::map<void*, size_t> allocations;
static size_t usedBytes;

static size_t totalBytes() { return setting("EMULATED_MIB", 4096) << 20; }

static int enqueue(std::function<void()> work) {
  pending.push_back(work);
  queued++;
  return stickyError;
}

static int runUntil(size_t point) {
  for (; finished < point && !stickyError; finished++, pending.pop_front()) pending.front()();
  return stickyError;
}

static int allocate(void** address, size_t bytes, size_t counted) {
  if (bytes == 0) return invalidValue;
  if (counted > totalBytes() - usedBytes) return outOfMemory;
  *address = aligned_alloc(256, (bytes + 255) / 256 * 256);
  memset(*address, 0xa5, bytes);
  allocations[*address] = counted;
  usedBytes += counted;
  return stickyError;
}

static int release(void* address) {
  if (!allocations.count(address)) return invalidValue;
  usedBytes -= allocations[address];
  allocations.erase(address);
  free(address);
  return stickyError;
}

struct Event {
  size_t point;
  bool wasAsked;
  std::chrono::steady_clock::time_point time;
};

struct Program {
  std::string source, image, log;
};

template <class T, class V> static int give(T* result, V value) {
  *result = (T)value;
  return stickyError;
}

extern "C" {

int cuInit(unsigned) { return setting("EMULATED_DEVICES", 2) ? success : noDevice; }
int cuDriverGetVersion(int* version) { return give(version, 13000); }
int cuGetErrorName(int code, const char** name) {
  *name = code == launchFailed ? "CUDA_ERROR_LAUNCH_FAILED" : "CUDA_ERROR_UNKNOWN";
  return success;
}
int cuGetErrorString(int, const char** text) { return *text = "emulated", success; }
int cuDeviceGetCount(int* count) { return give(count, setting("EMULATED_DEVICES", 2)); }
int cuDeviceGet(int* device, int index) { return give(device, index); }
int cuDeviceGetName(char* name, int size, int device) { return snprintf(name, size, "Emulated GPU %d", device), success; }
int cuDeviceGetAttribute(int* value, int attribute, int) {
  const std::map<int, int> known = {{16, 2}, {39, 2048}, {41, 1}, {75, 9}, {76, 0}, {89, 1}};
  return known.count(attribute) ? give(value, known.at(attribute)) : invalidValue;
}
int cuDevicePrimaryCtxRetain(size_t* context, int device) { return give(context, device + 1); }
int cuDevicePrimaryCtxRelease_v2(int) { return success; }
int cuCtxSetCurrent(size_t) { return success; }

int cuMemGetInfo_v2(size_t* free, size_t* total) { return *total = totalBytes(), give(free, totalBytes() - usedBytes); }
int cuMemAlloc_v2(void** address, size_t bytes) { return allocate(address, bytes, bytes); }
int cuMemAllocManaged(void** address, size_t bytes, unsigned) { return allocate(address, bytes, 0); }
int cuMemHostAlloc(void** address, size_t bytes, unsigned) { return allocate(address, bytes, 0); }
int cuMemFree_v2(void* address) { return release(address); }
int cuMemFreeHost(void* address) { return release(address); }
int cuMemcpyAsync(void* target, void* source, size_t bytes, void*) { return enqueue([=] { memcpy(target, source, bytes); }); }
int cuMemsetD8Async(void* target, unsigned char byte, size_t bytes, void*) { return enqueue([=] { memset(target, byte, bytes); }); }
/** Not part of CUDA: lets a test see that everything was given back. */
size_t emulatedAllocations() { return allocations.size(); }

int cuStreamCreate(size_t* stream, unsigned) { return give(stream, 1); }
int cuStreamSynchronize(void*) { return runUntil(queued); }
int cuStreamDestroy_v2(void*) { return stickyError; }
int cuEventCreate(Event** event, unsigned) { return give(event, new Event()); }
int cuEventDestroy_v2(Event* event) { return runUntil(event->point), delete event, stickyError; }
int cuEventRecord(Event* event, void*) {
  *event = {queued + 1, false, {}};
  return enqueue([=] { event->time = std::chrono::steady_clock::now(); });
}
int cuEventSynchronize(Event* event) { return runUntil(event->point); }
int cuEventQuery(Event* event) {
  const bool isEarly = finished < event->point && !event->wasAsked;
  event->wasAsked = true;
  return isEarly ? notReady : runUntil(event->point);
}
int cuEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  if (finished < end->point) return notReady;
  return give(milliseconds, std::chrono::duration<float, std::milli>(end->time - start->time).count());
}

int cuModuleLoadData(void** module, const char* path) { return (*module = dlopen(path, RTLD_NOW)) ? stickyError : invalidValue; }
int cuModuleGetFunction(void** function, void* module, const char*) { return give(function, dlsym(module, "emulated")); }
int cuModuleUnload(void* module) { return dlclose(module), stickyError; }
int cuLaunchKernel(const Emulated* kernel, unsigned blocks, unsigned, unsigned, unsigned size, unsigned, unsigned, unsigned,
                   void*, void** arguments, void**) {
  if (blocks == 0 || size == 0 || size > threads::mostThreads) return invalidValue;
  void* copy = kernel->copyArguments(arguments);
  return enqueue([=] {
    if (setting("EMULATED_CRASH", 0) || !threads::runGrid(kernel, copy, blocks, size)) stickyError = launchFailed;
    kernel->freeArguments(copy);
  });
}

int nvrtcVersion(int* major, int* minor) { return *major = 13, *minor = 999, success; }
int nvrtcGetNumSupportedArchs(int* count) { return *count = 1, success; }
int nvrtcGetSupportedArchs(int* architectures) { return *architectures = 90, success; }
int nvrtcCreateProgram(Program** program, const char* source, const char*, int, void*, void*) {
  return *program = new Program{source, "", ""}, success;
}
int nvrtcDestroyProgram(Program** program) { return delete *program, success; }
int nvrtcGetProgramLogSize(Program* program, size_t* size) { return *size = program->log.size() + 1, success; }
int nvrtcGetProgramLog(Program* program, char* log) { return strcpy(log, program->log.c_str()), success; }
int nvrtcGetCUBINSize(Program* program, size_t* size) { return *size = program->image.size() + 1, success; }
int nvrtcGetCUBIN(Program* program, char* image) { return strcpy(image, program->image.c_str()), success; }
int nvrtcGetPTXSize(Program*, size_t*) { return invalidValue; }
int nvrtcGetPTX(Program*, char*) { return invalidValue; }

/** The image is the path of a library beside the source. Misaligned and undefined accesses trap. */
int nvrtcCompileProgram(Program* program, int, const char**) {
  std::string source = program->source;
  const std::string stem = std::string(BUILD_FOLDER "/") + std::to_string(std::hash<std::string>()(source));
  program->image = stem + ".so";
  if (access(program->image.c_str(), R_OK) == 0) return success;
  std::ofstream(stem + ".cu") << source;
  // A thread that polls memory must let the others run.
  const std::string poll = "(const volatile T*)place";
  if (const size_t at = source.find(poll); at != std::string::npos) source.replace(at, poll.size(), "afterPause(place)");
  const bool waits = source.find("__sync") != std::string::npos || source.find("_sync(") != std::string::npos;
  std::ofstream(stem + ".cpp") << source << "extern \"C\" const Emulated emulated = Launcher<granum_kernel>::describe(" << waits << ");\n";
  const std::string command =
      "c++ -std=c++20 -w -shared -fPIC -nostdlib -fno-rtti -fno-exceptions -ffp-contract=off -fsanitize=alignment,bounds "
      "-fsanitize-undefined-trap-on-error -include '" SOURCE_FOLDER "/device.h' '" + stem + ".cpp' -o '" + stem + ".so' </dev/null 2>'" + stem + ".log'";
  if (system(command.c_str()) == 0) return success;
  program->log = (std::ostringstream() << std::ifstream(stem + ".log").rdbuf()).str();
  return invalidValue;
}
}
