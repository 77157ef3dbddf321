// The second output of a partition.

fn reject(i: Index, place: Index) {
    if place < rest_capacity() {
        rest_output(place, input(i));
    }
}
