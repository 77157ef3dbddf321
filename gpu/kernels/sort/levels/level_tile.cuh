// The tile of device/sort_levels.cuh, under the short names that the parts of that kernel use.
//
// Preamble: Pairs, a Zip of the table of keys and the table of values; Order; Offset, which holds
// any position in the input; THREADS; ITEMS per thread; and BINS, the most bins that a segment is
// split into.
#pragma once
#include "sort/block/tile.cuh"

using Tile = SortTile<Pairs, Order, THREADS, ITEMS, Offset>;
using Slots = Tile::Slots;
using Comparator = Tile::Comparator;
using Comparand = Comparator::Comparand;
using RadixKey = Comparator::RadixKey;
constexpr u32 TILE = Tile::LEN;
