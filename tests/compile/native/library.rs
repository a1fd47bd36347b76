use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hint::black_box;
use std::sync::atomic::{fence, AtomicI16, Ordering::*};
use std::sync::{Arc, Mutex};

mod digest {
    extern "C" {
        pub fn mix(value: u64);
        pub fn compare();
    }
}
fn mix(value: u64) { unsafe { digest::mix(value) } }
fn compare() { unsafe { digest::compare() } }

macro_rules! operators {
    ($($type:ty),*) => {$(
        for (a, b) in [(3, 5), (<$type>::MAX, 2), (<$type>::MIN, 7), (100, <$type>::MAX)].map(black_box) {
            for result in [a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b), a.rotate_left(b as u32),
                           a.checked_mul(b).unwrap_or(1), a.swap_bytes(), a.rem_euclid(b), a.max(b),
                           (a as f64 * 1.5) as $type] {
                mix(result as u64);
                mix((result as i128 >> 64) as u64);
            }
            mix((a.leading_zeros() + a.trailing_ones()) as u64);
            mix(a.cmp(&b) as u64);
        }
        compare();
    )*};
}

enum Shape { Dot, Line(f32), Group(Vec<Shape>) }

trait Size { fn size(&self) -> f32; }

impl Size for Shape {
    fn size(&self) -> f32 {
        match self {
            Shape::Dot => 1.0,
            Shape::Line(length) => length.abs(),
            Shape::Group(parts) => parts.iter().map(Size::size).sum(),
        }
    }
}

thread_local!(static OWN: std::cell::Cell<u64> = 4.into());

fn main() {
    operators!(u8, i16, i32, u64, i64, i128);

    let shape: Box<dyn Size> = Box::new(Shape::Group(vec![Shape::Dot, Shape::Line(-6.5)]));
    mix(shape.size() as u64);
    let text = format!("{:>6}|{:?}|{:.2}|{:x}", 42, Some("é"), 2.345, u128::MAX / 3);
    text.chars().for_each(|letter| mix(letter as u64));
    mix("1234".parse().unwrap());
    compare();

    let mut numbers: Vec<u64> = (0..30).map(|n| n * 37 % 23).collect();
    numbers.sort();
    let squares: HashMap<_, _> = numbers.iter().map(|&n| (n, n * n)).collect();
    let ordered: BTreeMap<_, _> = squares.into_iter().collect();
    ordered.into_values().collect::<VecDeque<_>>().into_iter().rev().for_each(mix);
    compare();

    let cell = AtomicI16::new(-3);
    mix(cell.fetch_max(-7, AcqRel) as u64);
    mix(cell.compare_exchange(-3, 8, SeqCst, Relaxed).unwrap() as u64);
    fence(Release);
    std::hint::spin_loop();
    let shared = Arc::new(Mutex::new(OWN.get()));
    *shared.clone().lock().unwrap() += cell.into_inner() as u64;
    mix(*shared.lock().unwrap());
    compare();
}
