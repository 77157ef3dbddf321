//! Whatever happens to its folder, the cache gives the right bytes.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use tempfile::TempDir;
use upsweep_cache::{DEFAULT_CAPACITY, DiskCache};

/// A cache in a folder that it has yet to make.
fn new_cache(capacity: u64) -> (TempDir, PathBuf, DiskCache) {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("a cache");
    let cache = DiskCache::new(&folder, capacity);
    (parent, folder, cache)
}

/// Gets the entry for `key`, checks it, and says whether it had to be built.
fn builds(cache: &DiskCache, key: &[&str]) -> bool {
    let expected = format!("{key:?}").repeat(200).into_bytes();
    let mut built = false;
    let Ok(bytes) = cache.get_or_build(key, || {
        built = true;
        Ok::<_, Infallible>(expected.clone())
    });
    assert_eq!(bytes, expected);
    built
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn each_key_is_built_once() {
    let (_parent, _, cache) = new_cache(DEFAULT_CAPACITY);
    let keys: [&[&str]; 5] = [&["ab", "c"], &["a", "bc"], &["abc"], &["abc", ""], &["../x"]];
    assert_eq!(keys.map(|key| builds(&cache, key)), [true; 5]);
    assert_eq!(keys.map(|key| builds(&cache, key)), [false; 5]);
}

#[test]
fn a_failed_build_is_not_stored() {
    let (_parent, _, cache) = new_cache(DEFAULT_CAPACITY);
    assert_eq!(cache.get_or_build(["a"], || Err("no")), Err("no"));
    assert!(builds(&cache, &["a"]));
}

#[test]
fn a_damaged_entry_is_replaced() {
    let (_parent, folder, cache) = new_cache(DEFAULT_CAPACITY);
    builds(&cache, &["a"]);
    let path = files(&folder).remove(0);
    let whole = fs::read(&path).unwrap();
    builds(&cache, &["b"]);
    let other = files(&folder).into_iter().find(|file| *file != path).unwrap();

    let mut damaged = vec![fs::read(other).unwrap(), [&whole[..], &[0]].concat()];
    for place in [0, 1, 31, 32, 33, whole.len() - 1] {
        damaged.push(whole[..place].to_vec());
        damaged.push(whole.clone());
        damaged.last_mut().unwrap()[place] ^= 1;
    }
    for bytes in damaged {
        fs::write(&path, bytes).unwrap();
        assert_eq!([builds(&cache, &["a"]), builds(&cache, &["a"])], [true, false]);
    }
}

#[test]
fn a_folder_that_cannot_be_written_is_done_without() {
    // Permissions do not stop root, but a file in the folder's place stops everyone.
    let (_parent, folder, cache) = new_cache(DEFAULT_CAPACITY);
    fs::write(&folder, "mine").unwrap();
    assert!(builds(&cache, &["a"]) && builds(&cache, &["a"]));
    assert_eq!(fs::read(&folder).unwrap(), b"mine");
}

#[test]
fn an_entry_that_cannot_be_written_leaves_nothing_behind() {
    let (_parent, folder, cache) = new_cache(DEFAULT_CAPACITY);
    builds(&cache, &["a"]);
    let path = files(&folder).remove(0);
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    assert!(builds(&cache, &["a"]));
    assert_eq!(files(&folder), [path]);
}

#[cfg(unix)]
#[test]
fn only_a_private_folder_is_trusted() {
    use std::os::unix::fs::PermissionsExt;

    let (_parent, folder, cache) = new_cache(DEFAULT_CAPACITY);
    builds(&cache, &["a"]);
    assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o077, 0);
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
    assert!(builds(&cache, &["a"]));
}

#[test]
fn the_oldest_entries_make_room_and_other_files_stay() {
    // Each entry is a little over 1000 bytes.
    let (_parent, folder, cache) = new_cache(3500);
    for key in ["a", "b", "c", "d", "e"] {
        builds(&cache, &[key]);
        fs::write(folder.join("notes.txt"), [0; 5000]).unwrap();
        // File times are too coarse to order these writes, so each round ages them all.
        for path in files(&folder) {
            let file = fs::File::options().write(true).open(path).unwrap();
            let modified = file.metadata().unwrap().modified().unwrap();
            file.set_modified(modified - Duration::from_secs(3600)).unwrap();
        }
    }
    assert_eq!(files(&folder).len(), 4);
    assert_eq!(["e", "d", "c", "b"].map(|key| builds(&cache, &[key])), [false, false, false, true]);
    assert!(folder.join("notes.txt").exists());
}

/// Runs copies of itself, each of which finds the folder as a user's program would.
#[test]
fn processes_may_race_on_a_cold_cache() {
    const NAME: &str = "processes_may_race_on_a_cold_cache";
    let keys: Vec<_> = (0..50).map(|key| key.to_string()).collect();
    let built = |cache: &DiskCache| keys.iter().filter(|key| builds(cache, &[key])).count();
    if env::var_os(NAME).is_some() {
        // The input closes once all the racers have started.
        std::io::read_to_string(std::io::stdin()).unwrap();
        built(&DiskCache::for_user());
        return;
    }

    let (_parent, folder, cache) = new_cache(DEFAULT_CAPACITY);
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", NAME]).env(NAME, "1").env("UPSWEEP_CACHE_DIR", &folder);
    command.stdin(Stdio::piped()).stdout(Stdio::null());
    let mut racers: Vec<_> = (0..8).map(|_| command.spawn().unwrap()).collect();
    racers.iter_mut().for_each(|racer| racer.stdin = None);
    assert!(racers.iter_mut().all(|racer| racer.wait().unwrap().success()));
    assert_eq!((built(&cache), files(&folder).len()), (0, keys.len()));
}
