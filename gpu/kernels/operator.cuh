// The built-in operators. They are called as a user's function is: `op(faults, left, right)`.
#pragma once
#include "argument.cuh"

#define OPERATOR(Name, result)                                                \
    struct alignas(8) Name {                                                  \
        template <class T>                                                    \
        DEVICE auto operator()(const Faults&, const T& a, const T& b) const { \
            return result;                                                    \
        }                                                                     \
    }
OPERATOR(Add, sum(a, b));
OPERATOR(Mul, product(a, b));
OPERATOR(Min, least(a, b));
OPERATOR(Max, greatest(a, b));
OPERATOR(BitAnd, T((a)&b));
OPERATOR(BitOr, T(a | b));
OPERATOR(BitXor, T(a ^ b));
OPERATOR(Equal, equals(a, b));
#undef OPERATOR

template <class... Operators>
struct FieldByField {
    Record<Operators...> operators;
    template <u32... I, class... T>
    DEVICE auto operator()(const Faults& faults, const Fields<Indices<I...>, T...>& a,
                           const Fields<Indices<I...>, T...>& b) const {
        return record(field<I>(operators)(faults, field<I>(a), field<I>(b))...);
    }
};
