//! Whole programs, each beside a baseline in CUDA C++. The programs are those of `examples/`, so a
//! file here only says how to time one and what to compare.

mod boosting;
mod graph;
mod order_by;
mod particles;
mod sampling;
mod tpch;
mod trial;

use rayon::prelude::*;

use crate::error::{Result, catching_panics};
use crate::report::Target;
use crate::row::{Row, Work};
pub(crate) use trial::Trial;

/// Makes a program's input, and takes the program through a trial.
pub(crate) type Program = fn(&mut Trial<'_>) -> Result<()>;

pub(crate) fn rows() -> Vec<Row> {
    // The name, the number of items, and the target in milliseconds.
    let programs: [(&str, usize, f64, Program); 16] = [
        ("q1:array", tpch::LINES, 1.5, tpch::q1_as_array),
        ("q1:tuple", tpch::LINES, 1.5, tpch::q1_as_tuple),
        ("q1:struct", tpch::LINES, 1.5, tpch::q1_as_struct),
        ("q1:i128", tpch::LINES, 1.5, tpch::q1_as_i128),
        ("q3:inner_join", tpch::LINES, 2.0, tpch::q3_with_inner_join),
        ("q3:hashed", tpch::LINES, 2.0, tpch::q3_with_hash_joins),
        ("order_by", order_by::ROWS, 6.0, order_by::string_and_score),
        ("coo_to_csr", graph::EDGES, 3.0, graph::coo_to_csr),
        ("bfs:rmat", graph::EDGES, 1.5, graph::search_rmat),
        ("bfs:grid", graph::SIDE.pow(2) as usize, 24.0, graph::search_grid),
        ("page_rank", graph::EDGES, 10.0, graph::rank_pages),
        ("particles", particles::PARTICLES, 30.0, particles::simulate),
        ("sampling:1", sampling::VOCABULARY, 0.05, |trial| sampling::sample(trial, 1)),
        ("sampling:64", 64 * sampling::VOCABULARY, 0.1, |trial| sampling::sample(trial, 64)),
        ("boosting:i64", boosting::ROWS, 0.75, boosting::in_fixed_point),
        ("boosting:f32", boosting::ROWS, 1.5, boosting::in_floats),
    ];
    let row = |(name, len, millis, program)| Row {
        name: format!("programs/{name}"),
        len,
        target: Target::Millis(millis),
        group: None,
        work: Work::Program(program),
    };
    programs.into_iter().map(row).collect()
}

/// The first run of a query in a process that has only made its tables.
pub(crate) fn first_runs() -> [Row; 2] {
    let name = "programs/q3:inner_join";
    [("cold", false, 3000.0), ("cached", true, 100.0)].map(|(cache, cached, millis)| Row {
        name: format!("{name}/{cache}"),
        len: tpch::LINES,
        target: Target::Millis(millis),
        group: None,
        work: Work::FirstRun { name, program: tpch::q3_with_inner_join, cached },
    })
}

/// Runs each program among `rows` once, and checks it against plain Rust. That is slow, and so is
/// compiling its kernels, so all run at once and before any is timed. Other rows pass.
pub(crate) fn check_all<'a>(
    dev: &upsweep::Device,
    rows: impl Iterator<Item = &'a Row>,
) -> Vec<std::result::Result<(), String>> {
    let program =
        |row: &Row| if let Work::Program(program) = row.work { Some(program) } else { None };
    let check = |program: Option<Program>| {
        let run = || program.map_or(Ok(()), |program| program(&mut Trial::checking(dev)));
        catching_panics(run).map_err(|error| error.to_string())
    };
    Vec::from_iter(rows.map(program)).into_par_iter().with_max_len(1).map(check).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_program_matches_plain_rust_on_the_cpu() {
        let rows = rows();
        for (row, outcome) in rows.iter().zip(check_all(&upsweep::Device::cpu(), rows.iter())) {
            assert_eq!(outcome, Ok(()), "{}", row.name);
        }
    }
}
