fn main() {
    // These folders are compiled in, and their macros do not notice a file that was added.
    for folder in ["migrations", "locales", "hilfe", "static"] {
        println!("cargo:rerun-if-changed={folder}");
    }
}
