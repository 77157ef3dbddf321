//! Replays the corpora in some folders, and prints how much of each kernel file they run.
//!
//! A line counts if a basic block starts on it in some kernel that was compiled, and has run if any
//! such block has.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{env, io};

use upsweep_sim::Coverage;

static KERNELS: Mutex<BTreeMap<u64, Coverage>> = Mutex::new(BTreeMap::new());

fn main() -> io::Result<()> {
    upsweep_fuzz::observe(|run| {
        let mut kernels = KERNELS.lock().unwrap();
        kernels.entry(run.kernel()).and_modify(|all| all.add(&run)).or_insert(run);
    });
    for corpora in env::args_os().skip(1).map(PathBuf::from) {
        // Every function is a kernel of its own, which would take as long as its campaign.
        for &(name, target) in upsweep_fuzz::TARGETS.iter().filter(|(name, _)| *name != "function")
        {
            if corpora.join(name).exists() {
                upsweep_fuzz::replay(&corpora.join(name), target)?;
            }
        }
    }

    let (kernels, mut files) = (KERNELS.lock().unwrap(), BTreeMap::<_, BTreeMap<_, _>>::new());
    for kernel in kernels.values() {
        for (line, ran) in kernel.blocks()?.into_iter().filter(|b| b.0.file.ends_with(".cuh")) {
            *files.entry(line.file).or_default().entry(line.number).or_insert(false) |= ran;
        }
    }
    let (mut all, mut all_missed) = (0, 0);
    for (file, lines) in files {
        let missed = Vec::from_iter(lines.iter().filter(|line| !line.1).map(|line| line.0));
        println!(
            "{file:32}{:4} of {:4}  missed {missed:?}",
            lines.len() - missed.len(),
            lines.len()
        );
        (all, all_missed) = (all + lines.len(), all_missed + missed.len());
    }
    println!("{} of {all} lines ran, in {} kernels", all - all_missed, kernels.len());
    Ok(())
}
