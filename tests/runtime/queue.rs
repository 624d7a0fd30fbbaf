//! The queue against a sorted set.

use std::collections::BTreeSet;
use std::rc::Rc;

use duetime::Instant;
use duetime::runtime::Queue;

#[test]
fn it_agrees_with_a_sorted_set() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut queue, mut model, mut keys) = (Queue::new(), BTreeSet::new(), Vec::new());
        let (spread, mut now) = (1_i64 << random.u32(0..40), random.i64(-1000..1000));
        for _ in 0..12 {
            let (schedules, cancels) = (random.u32(0..100), random.u32(0..100));
            for _ in 0..800 {
                if random.u32(0..100) < schedules {
                    let extreme =
                        random.choice([i64::MIN, i64::MAX]).filter(|_| random.u32(0..500) == 0);
                    let due = Instant(extreme.unwrap_or(now + random.i64(-spread / 8..=spread)));
                    model.insert((due, keys.len()));
                    keys.push((queue.schedule(due, keys.len()), due));
                } else if random.u32(0..100) < cancels && !keys.is_empty() {
                    let number = random.usize(..keys.len());
                    let (key, due) = keys[number];
                    assert_eq!(queue.cancel(key), model.remove(&(due, number)));
                } else if random.bool() {
                    assert_eq!(queue.next_deadline(), model.first().map(|&(due, _)| due));
                } else {
                    now += random.i64(0..=spread / 200);
                    let is_due = model.first().is_some_and(|&(due, _)| due <= Instant(now));
                    assert_eq!(
                        queue.pop(Instant(now)),
                        is_due.then(|| model.pop_first()).flatten()
                    );
                }
                assert_eq!(queue.len(), model.len());
            }
        }
        assert!(std::iter::from_fn(|| queue.pop(Instant(i64::MAX))).eq(model), "seed {seed}");
    }
}

#[test]
fn cancelled_values_do_not_pile_up() {
    let (mut queue, value) = (Queue::new(), Rc::new(()));
    for due in 0..1_000 {
        queue.schedule(Instant(due), value.clone());
    }
    for due in 1_000..50_000 {
        let key = queue.schedule(Instant(due), value.clone());
        queue.cancel(key);
        assert!(Rc::strong_count(&value) < 3_000);
    }
    assert_eq!(queue.len(), 1_000);
}
