use upsweep_spec::prelude::*;

#[derive(Clone, Copy, Element)]
enum Choice {
    Only,
}

fn main() {
    let mut total = 0u32;
    func!(u32::count_ones);
    func!(|x: &u32| x);
    func!(|x: u32| while x > 0 {});
    func!(|x: u32| total += x);
    func!(|x: u32| x = 1);
    func!(|x: u32| assert!(x > 0));
    func!(|x: u32| "text");
    func!(|x: [u32; 2]| for y in x.iter().skip(1) {});
    func!(|x: f32| match x {
        1f32 => 1,
        _ => 0,
    });
}
