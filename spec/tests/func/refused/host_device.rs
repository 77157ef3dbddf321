use upsweep_spec::prelude::*;

#[host_device]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[host_device]
fn collatz(mut n: u32) -> u32 {
    while n > 1 {
        n /= 2;
    }
    n
}

mod shapes {
    use upsweep_spec::prelude::*;

    #[derive(Clone, Copy, Element)]
    pub struct Square(pub f32);

    impl Square {
        pub fn area(self) -> f32 {
            self.0 * self.0
        }
    }

    #[host_device]
    impl Square {
        pub fn grow(&mut self) {
            self.0 += 1.0;
        }
    }
}

#[host_device]
fn double(x: u32) -> u32 {
    x * 2
}

fn main() {
    func!(|square: shapes::Square| -> f32 { square.area() });
    func!(|a: shapes::Square| -> shapes::Square { a + a });
    func!(|x: u64| -> u32 { double(x) });

    let odd = |x| double(x) + 1;
    func!(|x: u32| -> u32 { odd(x) });
    effect!(|x: u32| -> u32 { odd(x) });
}
