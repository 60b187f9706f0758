// libcudart: what nvcc's own host code calls, launches, and graphs of them.

#include "fault.hpp"
#include "k80.hpp"
#include "program.hpp"
#include "runtime.hpp"

#include <tuple>

using ptx::Graph;
using ptx::graph_of;
using ptx::in_turn;
using ptx::Launch;
using ptx::stream_of;

namespace {

/// Checks its limits, and copies its arguments.
Launch launch_of(const void* stub, dim3 grid, dim3 block, void** arguments,
                 std::size_t shared_bytes) {
  const ptx::Kernel& kernel = ptx::kernel_of(stub);
  Launch launch{&kernel,
                {grid.x, grid.y, grid.z},
                {block.x, block.y, block.z},
                shared_bytes,
                std::vector<std::byte>(kernel.parameter_bytes),
                ptx::current_device};
  ptx::check_limits(launch);
  for (const auto& [offset, bytes] : kernel.parameters) {
    std::memcpy(&launch.parameters[offset], *arguments++, bytes);
  }
  return launch;
}

/// What stands between <<< and >>>.
thread_local std::tuple<dim3, dim3, std::size_t, cudaStream_t> configuration;

Graph::Node& node_of(cudaGraphNode_t handle) { return *reinterpret_cast<Graph::Node*>(handle); }

/// A stream of another GPU refuses the work, as on a card.
cudaError_t queue_launches(cudaStream_t stream, std::function<void()> work) {
  const std::lock_guard lock(ptx::turn);
  if (stream_of(stream).device != ptx::current_device) {
    return ptx::last_error = cudaErrorInvalidResourceHandle;
  }
  stream_of(stream).queue(std::move(work));
  return cudaSuccess;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void* __cudaRegisterFatBinary(void* fatbin) { return ptx::add_module(fatbin); }
void __cudaRegisterFatBinaryEnd(void* /*module*/) {}
void __cudaUnregisterFatBinary(void* /*module*/) {}
char __cudaInitModule(void* /*module*/) { return 1; }

// More arguments follow those that are needed.
void __cudaRegisterFunction(void* module, const void* stub, const char* name) {
  ptx::add_symbol(module, stub, name);
}
void __cudaRegisterVar(void* module, const void* stub, const char* name) {
  ptx::add_symbol(module, stub, name);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared,
                                     cudaStream_t stream) {
  configuration = {grid, block, shared, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared,
                                       cudaStream_t* stream) {
  std::tie(*grid, *block, *shared, *stream) = configuration;
  return cudaSuccess;
}
}
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args,
                             std::size_t sharedMem, cudaStream_t stream) {
  const std::lock_guard lock(ptx::turn);
  return queue_launches(stream, [launch = launch_of(func, gridDim, blockDim, args, sharedMem)] {
    ptx::execute(launch);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* func) {
  return in_turn([&] {
    const ptx::Kernel& kernel = ptx::kernel_of(func);
    *attr = {};
    attr->numRegs = kernel.machine_registers;
    attr->maxThreadsPerBlock = ptx::max_threads(kernel);
    attr->localSizeBytes = kernel.local_bytes;
    attr->sharedSizeBytes = kernel.shared_bytes;
    attr->maxDynamicSharedSizeBytes = ptx::k80::shared_bytes - kernel.shared_bytes;
  });
}

cudaError_t cudaGraphCreate(cudaGraph_t* pGraph, unsigned /*flags*/) {
  return in_turn([&] { *pGraph = reinterpret_cast<cudaGraph_t>(new ptx::SharedGraph(new Graph)); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return in_turn([&] { delete &graph_of(graph); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                  const cudaGraphNode_t* pDependencies,
                                  std::size_t numDependencies) {
  return in_turn([&] {
    Graph::Node& node = graph_of(graph)->nodes.emplace_front();
    while (numDependencies > 0) node.after.push_back(&node_of(pDependencies[--numDependencies]));
    *pGraphNode = reinterpret_cast<cudaGraphNode_t>(&node);
  });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                   const cudaGraphNode_t* pDependencies,
                                   std::size_t numDependencies,
                                   const cudaKernelNodeParams* pNodeParams) {
  return in_turn([&, &given = *pNodeParams] {
    cudaGraphAddEmptyNode(pGraphNode, graph, pDependencies, numDependencies);
    node_of(*pGraphNode).work = [launch = launch_of(given.func, given.gridDim, given.blockDim,
                                                    given.kernelParams, given.sharedMemBytes)] {
      ptx::execute(launch);
    };
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t /*graph*/, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, std::size_t numDependencies) {
  return in_turn([&] {
    for (std::size_t nth = 0; nth < numDependencies; ++nth) {
      node_of(to[nth]).after.push_back(&node_of(from[nth]));
    }
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* pGraphExec, cudaGraph_t graph,
                                 cudaGraphNode_t* /*culprit*/, char* /*log*/,
                                 std::size_t /*room*/) {
  return in_turn([&] {
    *pGraphExec = reinterpret_cast<cudaGraphExec_t>(new ptx::SharedGraph(graph_of(graph)));
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return in_turn([&] { delete &graph_of(graphExec); });
}

/// The newest node goes first, so that a missing dependency shows.
cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  if (stream_of(stream).capture) ptx::fault("the launch of a graph during a capture");
  return queue_launches(stream, [graph = graph_of(graphExec)] {
    std::set<const Graph::Node*> done;
    for (const Graph::Node& node : graph->nodes) {
      Graph::visit_up_to(node, done, [](const Graph::Node& each) {
        if (each.work) each.work();
      });
    }
  });
}
