//! Lets a binary that links a prebuilt RocksDB find it at run time with no variable set.

fn main() {
    println!("cargo::rerun-if-env-changed=ROCKSDB_LIB_DIR");
    let Ok(folder) = std::env::var("ROCKSDB_LIB_DIR") else {
        return;
    };
    println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // That library brings its own C++ runtime, which may be newer than the linker's.
        println!("cargo::rustc-link-arg=-Wl,--allow-shlib-undefined");
    }
}
