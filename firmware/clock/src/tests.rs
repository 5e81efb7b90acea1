use super::*;

/// How many such looks it takes to make a step, and that step.
fn next_step(spin: &mut Spin, look: Look) -> (u32, u64) {
    (1..=10_000).find_map(|looks| Some((looks, spin.count(look)?))).expect("it never steps")
}

#[test]
fn bits_are_rounded_up_and_reads_have_a_fixed_cost() {
    assert_eq!([8_000_000, 3_000_000, 0].map(|hz| nanos_for_bits(8, hz)), [1_000, 2_667, 8_000_000_000]);
    assert_eq!([Look::Clock, Look::Other, Look::Publish].map(Look::nanos), [100, 100, 0]);
}

#[test]
fn a_spin_that_reads_the_clock_takes_short_steps_and_soon_comes_by_them_cheaply() {
    let mut spin = Spin::NONE;
    assert_eq!(
        [(); 3].map(|()| next_step(&mut spin, Look::Clock)),
        [(1_000, 100_000), (4, 100_000), (4, 100_000)]
    );
    assert_eq!(spin.count(Look::Clock), None);
    assert_eq!(next_step(&mut spin, Look::Other), (31, 100_000));
}

#[test]
fn a_blind_spin_steps_by_an_eighth_of_its_age_up_to_a_minute_until_it_is_woken() {
    let mut spin = Spin::NONE;
    let steps = [(); 200].map(|()| next_step(&mut spin, Look::Other));
    assert_eq!(steps[8..11], [(1_000, 100_000), (1_000, 112_500), (1_000, 126_562)]);
    assert_eq!(steps[199], (1_000, 60_000_000_000));
    assert_eq!(next_step(&mut { spin }, Look::Clock), (4, 100_000), "reading the clock ends its blindness");
    spin.wake();
    assert_eq!(next_step(&mut spin, Look::Other), (1_000, 1_000_000));
}

#[test]
fn looks_that_are_counted_together_lead_to_the_same_step() {
    let mut spin = Spin::NONE;
    spin.add_looks(7);
    assert_eq!(spin.looks_before_step(), 992);
    spin.add_looks(992);
    assert_eq!(next_step(&mut spin, Look::Other), (1, 100_000));
}
