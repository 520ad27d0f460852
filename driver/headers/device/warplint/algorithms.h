// The algorithms of Thrust and CUB that apply a functor to each item, less their policy. Both give neighbouring items
// to neighbouring threads. A call of one is redirected to its namesake here.
#pragma once

#include <warplint/offload.h>

namespace __warplint_algorithms {
using namespace __warplint;

struct Indices {
  __WARPLINT_ANYWHERE size_t operator[](size_t index) const { return index; }
};

template <typename In> struct Each {
  template <typename Body> __WARPLINT_ANYWHERE void visit(Body &body) const { body(in[globalX()]); }
  template <typename Body, typename Sum> __WARPLINT_ANYWHERE void visit(Body &body, Sum &sum) const {
    sum = body(in[globalX()]);
  }
  In in;
};

template <typename In, typename Out> struct Mapped {
  template <typename Body> __WARPLINT_ANYWHERE void visit(Body &body) const { out[globalX()] = body(in[globalX()]); }
  In in;
  Out out;
};

template <typename In, typename Other, typename Out> struct Zipped {
  template <typename Body> __WARPLINT_ANYWHERE void visit(Body &body) const {
    out[globalX()] = body(in[globalX()], other[globalX()]);
  }
  In in;
  Other other;
  Out out;
};

template <typename... Sums, typename Body, typename Space>
__WARPLINT_LAUNCHER void over(size_t count, Body body, Space space) {
  thrustKernel<Body, Space, Sums...><<<blocksFor(count, 256), 256>>>(body, space);
}

template <typename In, typename Body> __WARPLINT_LAUNCHER void for_each(In first, In last, Body body) {
  over(last - first, body, Each<In>{first});
}
template <typename In, typename Body> __WARPLINT_LAUNCHER void for_each_n(In first, size_t count, Body body) {
  over(count, body, Each<In>{first});
}
template <typename In, typename Out, typename Body>
__WARPLINT_LAUNCHER void transform(In first, In last, Out out, Body body) {
  over(last - first, body, Mapped<In, Out>{first, out});
}
template <typename In, typename Other, typename Out, typename Body>
__WARPLINT_LAUNCHER void transform(In first, In last, Other other, Out out, Body body) {
  over(last - first, body, Zipped<In, Other, Out>{first, other, out});
}
template <typename Out, typename Body> __WARPLINT_LAUNCHER void tabulate(Out first, Out last, Body body) {
  over(last - first, body, Mapped<Indices, Out>{{}, first});
}
template <typename In, typename Body, typename Sum, typename Join>
__WARPLINT_LAUNCHER void transform_reduce(In first, In last, Body body, Sum, Join) {
  over<Sum>(last - first, body, Each<In>{first});
}
template <typename In, typename Body> __WARPLINT_LAUNCHER void count_if(In first, In last, Body body) {
  over<bool>(last - first, body, Each<In>{first});
}
template <typename Body> __WARPLINT_LAUNCHER void Bulk(size_t count, Body body, void *stream = nullptr) {
  over(count, body, Each<Indices>{});
}
template <typename In, typename Body>
__WARPLINT_LAUNCHER void ForEachN(In first, size_t count, Body body, void *stream = nullptr) {
  over(count, body, Each<In>{first});
}
template <typename In, typename Body>
__WARPLINT_LAUNCHER void ForEach(In first, In last, Body body, void *stream = nullptr) {
  over(last - first, body, Each<In>{first});
}

} // namespace __warplint_algorithms
