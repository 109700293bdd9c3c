/* A name service with as many users as are wanted: user0, user1... from uid 100000. Slurm looks up
 * the owner of each new job, and with thousands in /etc/passwd that takes longer than all else. */
#include <errno.h>
#include <nss.h>
#include <pwd.h>
#include <stdio.h>

#define FIRST_UID 100000
#define GROUP 100

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's name for it */
enum nss_status _nss_bench_getpwuid_r(uid_t uid, struct passwd *user, char *buffer, size_t size,
                                      int *failure)
{
    if (uid < FIRST_UID)
        return NSS_STATUS_NOTFOUND;
    if ((size_t)snprintf(buffer, size, "user%u", uid - FIRST_UID) >= size) {
        *failure = ERANGE;
        return NSS_STATUS_TRYAGAIN;
    }
    *user = (struct passwd){buffer, "x", uid, GROUP, "", "/", "/bin/sh"};
    return NSS_STATUS_SUCCESS;
}
