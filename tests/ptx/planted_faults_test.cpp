// Each of the interpreter's checks, on a kernel with that fault and on its mended twin.

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <numeric>
#include <vector>

namespace {

using Values = std::vector<int>;
constexpr unsigned all_lanes = 0xffffffff;

/// 0, 1, 2 and so on.
int* on_device(int count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 0);
  int* device = nullptr;
  cudaMalloc(&device, count * sizeof(int));
  cudaMemcpy(device, values.data(), count * sizeof(int), cudaMemcpyDefault);
  return device;
}

Values on_host(const int* device, int count) {
  Values values(count);
  cudaMemcpy(values.data(), device, count * sizeof(int), cudaMemcpyDefault);
  return values;
}

#define EXPECT_FAULT(message, ...) \
  EXPECT_EXIT((__VA_ARGS__, cudaDeviceSynchronize()), testing::ExitedWithCode(99), message)

__global__ void twice(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

__global__ void from_shared(int* values, int at) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[at];
}

__global__ void from_local(int* values, int at) {
  int own[8];
  for (int k = 0; k < 8; ++k) own[values[k]] = 10 * k;
  values[0] = own[at];
}

TEST(Interpreter, FindsAccessOutOfBounds) {
  int* values = on_device(8);
  EXPECT_FAULT("out of bounds in global memory by thread 8", twice<<<1, 9>>>(values));
  EXPECT_FAULT("out of bounds in global memory", twice<<<1, 1>>>(values - 1));
  EXPECT_FAULT("out of bounds in shared memory", from_shared<<<1, 8, 32>>>(values, 8));
  EXPECT_FAULT("out of bounds in local memory", from_local<<<1, 1>>>(values, 8));
  EXPECT_FAULT("a copy of 36 bytes", on_host(values, 9));
  EXPECT_FAULT("out of bounds in global memory", cudaFree(values), twice<<<1, 1>>>(values));
  Values pageable(1);
  EXPECT_FAULT("out of bounds in global memory", twice<<<1, 1>>>(pageable.data()));
  from_local<<<1, 1>>>(values, 7);
  from_shared<<<1, 2, 8>>>(values, 0);
  EXPECT_EQ(on_host(values, 3), (Values{70, 70, 2}));
}

TEST(Interpreter, FindsAReadOfSharedMemoryThatNothingWrote) {
  int* values = on_device(8);
  EXPECT_FAULT("shared memory that nothing has written", from_shared<<<1, 4, 32>>>(values, 4));
  from_shared<<<1, 4, 32>>>(values, 3);
  EXPECT_EQ(on_host(values, 4), Values(4, 3));
}

TEST(Interpreter, FindsMisalignedAccess) {
  char* bytes = reinterpret_cast<char*>(on_device(8));
  EXPECT_FAULT("misaligned", twice<<<1, 1>>>(reinterpret_cast<int*>(bytes + 2)));
}

TEST(Interpreter, FindsMemoryThatIsNotTheCallersOwn) {
  int* values = on_device(1);
  EXPECT_FAULT("the host touched device memory", std::exit(*values));
  EXPECT_FAULT("another GPU's memory", cudaSetDevice(1), twice<<<1, 1>>>(values));
}

enum class Barrier { none, warp, block };

/// Each thread takes the value of the one at this distance.
__global__ void rotate(int* values, int distance, Barrier barrier) {
  __shared__ volatile int staged[64];
  staged[threadIdx.x] = 0;
  __syncthreads();
  staged[threadIdx.x] = values[threadIdx.x];
  if (barrier == Barrier::warp) __syncwarp();
  if (barrier == Barrier::block) __syncthreads();
  values[threadIdx.x] = staged[threadIdx.x ^ distance];
}

/// All read a value, and then one thread writes it.
__global__ void overwrite(volatile int* values, unsigned writer, bool waits) {
  const int seen = values[0];
  if (waits) __syncthreads();
  if (blockIdx.x * blockDim.x + threadIdx.x == writer) values[0] = seen + 1;
}

__global__ void own_bytes(char* bytes, int threads_a_byte) {
  bytes[threadIdx.x / threads_a_byte] = 1;
}

TEST(Interpreter, FindsRaces) {
  int* values = on_device(64);
  EXPECT_FAULT("race in shared memory", rotate<<<1, 64>>>(values, 1, Barrier::none));
  EXPECT_FAULT("race in shared memory", rotate<<<1, 64>>>(values, 32, Barrier::warp));
  for (const unsigned writer : {0, 31, 63}) {
    EXPECT_FAULT("race in global memory", overwrite<<<1, 64>>>(values, writer, false));
    EXPECT_FAULT("race in global memory", overwrite<<<64, 1>>>(values, writer, true));
  }
  EXPECT_FAULT("race in global memory", own_bytes<<<1, 4>>>(reinterpret_cast<char*>(values), 2));
  rotate<<<1, 64>>>(values, 1, Barrier::warp);
  rotate<<<1, 64>>>(values, 32, Barrier::block);
  overwrite<<<1, 64>>>(values, 63, true);
  own_bytes<<<1, 4>>>(reinterpret_cast<char*>(values + 2), 1);
  EXPECT_EQ(on_host(values, 3), (Values{34, 32, 0x01010101}));
}

__global__ void some_wait(int* values, unsigned waiting) {
  if (threadIdx.x < waiting) __syncthreads();
  values[threadIdx.x] = 5;
}

__global__ void some_shuffle(int* values, unsigned shuffling) {
  if (threadIdx.x < shuffling) values[threadIdx.x] = __shfl_sync(all_lanes, values[threadIdx.x], 3);
  __syncthreads();
}

TEST(Interpreter, FindsDivergentBarriers) {
  int* values = on_device(64);
  EXPECT_FAULT("divergent barrier within a warp", some_wait<<<1, 64>>>(values, 16));
  EXPECT_FAULT("divergent barrier between warps", some_wait<<<1, 64>>>(values, 32));
  EXPECT_FAULT("divergent warp", some_shuffle<<<1, 32>>>(values, 16));
  some_shuffle<<<1, 32>>>(values, 32);
  EXPECT_EQ(on_host(values, 32), Values(32, 3));
  some_wait<<<1, 64>>>(values, 64);
  EXPECT_EQ(on_host(values, 64), Values(64, 5));
}

/// Holds so many values at once that 1,024 threads have too few registers.
__global__ void hoard(volatile int* values) {
  int held[100];
#pragma unroll
  for (int k = 0; k < 100; ++k) held[k] = values[k];
#pragma unroll
  for (int k = 0; k < 100; ++k) values[k] = held[99 - k];
}

TEST(Interpreter, FindsLaunchesPastTheK80sLimits) {
  int* values = on_device(1024);
  EXPECT_FAULT("no threads", twice<<<0, 1>>>(values));
  EXPECT_FAULT("1025 threads a block", twice<<<1, 1025>>>(values));
  EXPECT_FAULT("65 threads in z", twice<<<1, dim3(1, 1, 65)>>>(values));
  EXPECT_FAULT("65536 blocks in y", twice<<<dim3(1, 65536), 1>>>(values));
  EXPECT_FAULT("49153 bytes of shared memory", from_shared<<<1, 1, 49153>>>(values, 0));
  EXPECT_FAULT("threads for its registers", hoard<<<1, 1024>>>(values));
  from_shared<<<1, 1024, 49152>>>(values, 1023);
  hoard<<<1, 1>>>(values);
  EXPECT_EQ(on_host(values, 1024), Values(1024, 1023));
  EXPECT_EQ(cudaMalloc(&values, std::size_t{12} << 30), cudaErrorMemoryAllocation);
}

__global__ void sine(float* values) { values[0] = __sinf(values[0]); }
__global__ void give_up() { __trap(); }

TEST(Interpreter, FailsLoudlyOnWhatItLacks) {
  auto* values = reinterpret_cast<float*>(on_device(1));
  EXPECT_FAULT("lacks the instruction sin.approx.f32", sine<<<1, 1>>>(values));
  EXPECT_FAULT("lacks the runtime call cudaMallocManaged", cudaMallocManaged(&values, 4));
  EXPECT_FAULT("a trap", give_up<<<1, 1>>>());
}

__noinline__ __device__ int combined(int hundreds, int rest) { return 100 * hundreds + rest; }

__global__ void exchange(int* results) {
  const int lane = int(threadIdx.x);
  int* own = results + 7 * lane;
  own[0] = __shfl_up_sync(all_lanes, lane, 2);
  own[1] = __shfl_down_sync(all_lanes, lane, 3, 8);
  own[2] = __shfl_xor_sync(all_lanes, lane, 5);
  own[3] = __shfl_sync(all_lanes, lane, 2, 4);
  own[4] = int(__ballot_sync(all_lanes, lane % 8 == 1));
  own[5] = combined(__any_sync(all_lanes, lane == 9), __all_sync(all_lanes, lane < 31));
  if (lane < 7) own[6] = int(__activemask());
}

TEST(Interpreter, ShufflesVotesAndCalls) {
  int* results = on_device(7 * 32);
  exchange<<<1, 32>>>(results);
  EXPECT_EQ(on_host(results + 7 * 1, 7), (Values{1, 4, 4, 2, 0x02020202, 100, 127}));
  EXPECT_EQ(on_host(results + 7 * 6, 7), (Values{4, 6, 3, 6, 0x02020202, 100, 127}));
}

TEST(Interpreter, HoldsWorkBackUntilItIsWaitedFor) {
  int* values = on_device(1);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  int staged = 3;
  cudaMemcpyAsync(values, &staged, sizeof staged, cudaMemcpyDefault, stream);
  twice<<<1, 1, 0, stream>>>(values);
  EXPECT_EQ(on_host(values, 1), Values{0}) << "the missing fence did not show";
  staged = 4;
  cudaStreamSynchronize(stream);
  EXPECT_EQ(on_host(values, 1), Values{8}) << "the buffer's early reuse did not show";

  cudaStreamCreate(&stream);
  twice<<<1, 1, 0, stream>>>(values);
  EXPECT_EQ(on_host(values, 1), Values{16}) << "the default stream follows a blocking one";
}

TEST(Interpreter, CapturesStreamsThatJoinAndFindsWhatACaptureForbids) {
  int* values = on_device(4);
  cudaStream_t stream = nullptr;
  cudaStream_t other = nullptr;
  cudaEvent_t event = nullptr;
  cudaGraph_t graph = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaEventCreate(&event);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  twice<<<1, 4, 0, stream>>>(values);
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(other, event);
  twice<<<1, 2, 0, other>>>(values);
  EXPECT_FAULT("an allocation or a release", on_device(1));
  EXPECT_FAULT("a wait for a stream", cudaStreamSynchronize(other));
  EXPECT_FAULT("a wait for the device", cudaDeviceSynchronize());
  EXPECT_FAULT("the default stream", twice<<<1, 1>>>(values));
  EXPECT_FAULT("has not joined", cudaStreamEndCapture(stream, &graph));
  cudaEventRecord(event, other);
  cudaStreamWaitEvent(stream, event);
  cudaStreamEndCapture(stream, &graph);
  EXPECT_EQ(on_host(values, 4), (Values{0, 1, 2, 3}));
  cudaGraphExec_t replay = nullptr;
  cudaGraphInstantiate(&replay, graph, nullptr, nullptr, 0);
  cudaGraphLaunch(replay, stream);
  EXPECT_EQ(on_host(values, 4), (Values{0, 4, 4, 6}));
}

__global__ void counted(double* values) {
  double* own = values + 2 * threadIdx.x;
  const double square = __dmul_rn(*own, *own);
  __syncthreads();
  *own = square;
}

TEST(Interpreter, CountsForEachKernel) {
  auto* values = reinterpret_cast<double*>(on_device(256));
  setenv("SOFTSW_PTX_CELLS", "64", 1);
  // Two threads share a sector, for the load and for the store.
  EXPECT_EXIT((counted<<<1, 64>>>(values), std::exit(cudaDeviceSynchronize())),
              testing::ExitedWithCode(0), "counted.double..\t1\t[0-9]+\t1\t1[0-2]\t1\t0\t1\n");
  unsetenv("SOFTSW_PTX_CELLS");
}

}  // namespace
