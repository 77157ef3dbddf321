use upsweep_spec::prelude::*;

#[derive(Clone, Copy, PartialEq, PartialOrd, Element)]
struct Key(u32);

fn double(x: u32) -> u32 {
    x * 2
}

#[allow(non_snake_case)]
fn main() {
    let (host, Secret) = (vec![1u32], 1u32);
    func!(|x: u32, y: u64| x + y);
    func!(|x: u32| x.sqrt());
    func!(|x: u32| x.checked_add(1));
    func!(|x: u32| double(x));
    func!(|i: usize| host[i]);
    func!(|a: Key, b: Key| a < b);
    func!(|x: u32| x + Secret);
}
