// Clusters of blocks, and their distributed shared memory.
inline dim3 __clusterDim() { return __warplint_cluster; }
inline dim3 __clusterIdx() {
  return dim3(blockIdx.x / __warplint_cluster.x, blockIdx.y / __warplint_cluster.y, blockIdx.z / __warplint_cluster.z);
}
inline dim3 __clusterRelativeBlockIdx() {
  return dim3(blockIdx.x % __warplint_cluster.x, blockIdx.y % __warplint_cluster.y, blockIdx.z % __warplint_cluster.z);
}
inline dim3 __clusterGridDimInClusters() {
  return dim3(gridDim.x / __warplint_cluster.x, gridDim.y / __warplint_cluster.y, gridDim.z / __warplint_cluster.z);
}
inline unsigned __clusterSizeInBlocks() { return __warplint_cluster.x * __warplint_cluster.y * __warplint_cluster.z; }
inline unsigned __clusterRelativeBlockRank() {
  const dim3 at = __clusterRelativeBlockIdx();
  return (at.z * __warplint_cluster.y + at.y) * __warplint_cluster.x + at.x;
}
inline void __cluster_barrier_arrive() {}
inline void __cluster_barrier_arrive_relaxed() {}
inline void __cluster_barrier_wait() { __syncthreads(); }
void *__cluster_map_shared_rank(const void *, unsigned rank), __threadfence_cluster();
uint2 __cluster_map_shared_multicast(const void *, unsigned mask);
unsigned __cluster_query_shared_rank(const void *), __clusterDimIsSpecified();
unsigned __isCtaShared(const void *), __isClusterShared(const void *);
