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
fn a_folder_that_others_can_write_is_not_trusted() {
    use std::os::unix::fs::PermissionsExt;

    let (_parent, folder, cache) = new_cache(DEFAULT_CAPACITY);
    builds(&cache, &["a"]);
    assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o022, 0);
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

#[test]
fn only_what_the_cache_wrote_is_evicted() {
    let (_parent, folder, cache) = new_cache(0);
    builds(&cache, &["a"]);
    let hash = "0123456789abcdef".repeat(4);
    let names = ["my.kernel".into(), ".tmpAb12Cd.kernel".into(), format!("{hash}.kernel")];
    let mut theirs = names.map(|name: String| folder.join(name));
    theirs.iter().for_each(|path| fs::write(path, [7; 5000]).unwrap());
    // This is what a writer leaves if it is killed.
    fs::write(folder.join(format!("{hash}Ab12Cd.upsweep-partial")), [7; 10]).unwrap();

    builds(&cache, &["b"]);
    let mut left = files(&folder);
    left.sort();
    theirs.sort();
    assert_eq!(left, theirs);
}

/// The folder of any user but root is private, and its entries are then out of others' reach.
#[cfg(unix)]
#[test]
fn everyone_can_read_the_cache_that_root_warms() {
    use std::os::unix::fs::MetadataExt;

    let (parent, folder, cache) = new_cache(DEFAULT_CAPACITY);
    builds(&cache, &["a"]);
    let mode = |path: &Path| fs::metadata(path).unwrap().mode() & 0o777;
    assert_eq!(mode(&files(&folder)[0]), 0o644);

    let usual = parent.path().join("a folder with the umask's mode");
    fs::create_dir(&usual).unwrap();
    let is_root = fs::metadata(&usual).unwrap().uid() == 0;
    assert_eq!(mode(&folder), mode(&usual) & if is_root { 0o755 } else { 0o700 });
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
