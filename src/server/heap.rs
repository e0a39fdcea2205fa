//! Makes glibc give freed memory back. Left alone it keeps what indexing, an import or a login
//! once needed, which can be most of the process. With other allocators this does nothing.

/// Fixes the sizes from which blocks go back at once; glibc would raise them up to 64 MiB.
pub fn configure() {
    // SAFETY: it sets two numbers, under the allocator's lock.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
    }
}

/// Returns the free pages that lie between used ones. It blocks.
pub(super) fn trim() {
    // SAFETY: it touches only free pages, under the allocator's locks.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
