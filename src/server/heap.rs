//! Makes glibc's allocator return freed memory to the system. By default it keeps what indexing,
//! an import or a login once needed, which can be most of the process's memory. With other
//! allocators this does nothing.

#![allow(unsafe_code, reason = "calls to glibc's allocator")]

/// Sets fixed thresholds above which freed memory is returned at once; by default glibc raises them
/// as the process runs, up to 64 MiB. Each arena keeps up to a threshold for itself, so there is one
/// for each core and one for the main thread, instead of eight for each core. Call it before any
/// thread is started.
pub fn configure() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get());
        // SAFETY: it sets three numbers, under the allocator's lock.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
            libc::mallopt(libc::M_ARENA_MAX, cores as libc::c_int + 1);
        }
    }
}

/// Returns free pages in the middle of the heap to the system. This call blocks.
pub(super) fn trim() {
    // SAFETY: it touches only free pages, under the allocator's locks.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
