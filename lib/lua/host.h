/* What the parts of the Lua host share. */
#ifndef LIB_LUA_HOST_H
#define LIB_LUA_HOST_H

#include "lib/lua/hooks.h"
#include "lib/lua/sandbox.h"

#define HOOKS_MAX 100
#define HOOK_NAME_MAX 64
#define ARGUMENT_MAX 1024 /* bytes in a string that C reads while a call cannot be stopped */
#define MESSAGES_MAX 10   /* of each kind, from one call */
#define MESSAGE_MAX 1000  /* bytes */

enum hook_kind {
    HOOK_ON_SUBMIT,
    HOOK_ON_PRIORITY,
};

struct hook {
    char name[HOOK_NAME_MAX + 1];
    enum hook_kind kind;
    bool audit;
    int function; /* in Lua's registry */
    struct frame place;
};

/* A job as hooks see it. It is estimated when a hook first needs that. */
struct lua_job {
    const struct job *job;
    struct estimates *estimates;
};

struct message {
    enum finding_kind kind;
    char text[MESSAGE_MAX + sizeof "..."];
};

/* The run of the hooks on one job. Nothing that a hook does counts until it has returned. */
struct call {
    const struct context *context;
    struct lua_job job, previous;
    int64_t deadline;   /* by cpu_clock */
    int64_t audit_time; /* what hooks in audit mode took, which puts the deadline off */

    const struct hook *hook;
    struct job *draft; /* the job with this hook's edits; NULL if it has made none */
    bool edited[FIELD_COUNT];
    int messages;
    int64_t points;
};

struct hooks {
    struct sandbox *sandbox;
    struct policy *policy;
    GPtrArray *submit_names, *priority_names; /* of the hooks of each kind */
    int job_object, previous_object;          /* in Lua's registry: `job` and `job.previous` */
    lua_Integer seed;
    int64_t deadline;   /* see hooks_set_deadline */
    int64_t audit_time; /* see hooks_audit_time */
    bool ran_out;

    const GPtrArray *files;              /* only while they are being loaded */
    GPtrArray *errors;                   /* likewise */
    struct call *call;                   /* only during one */
    struct estimates previous_estimates; /* likewise; too large for the stack of each call */
    int count;
    struct hook of[HOOKS_MAX];
    struct message messages[3 * MESSAGES_MAX];
};

static inline struct hooks *host_of(lua_State *L)
{
    return sandbox_owner(L);
}

/* values.c: between C and Lua. */

/* The call that is under way. Raises an error while the files are being loaded. */
struct call *current_call(lua_State *L);

/* The string at `index`, if it is one and holds no NUL; otherwise NULL. */
const char *to_string(lua_State *L, int index);
const char *check_string(lua_State *L, int argument);

/* UNSET is nil, and UNLIMITED is math.huge. */
void push_figure(lua_State *L, int64_t figure);
/* The reverse, but for nil. False unless it is a whole number from 0 up, or math.huge. */
bool to_figure(lua_State *L, int index, int64_t *figure);
void push_texts(lua_State *L, const char *const *texts); /* NULL-terminated; may be NULL */

/* Reads the value at `index` for the field that `value` names. Returns NULL, or if it does not suit
 * the field, a description of what would. */
const char *to_field_value(lua_State *L, int index, struct field_value *value);

/* Raises the error for the key at index 2, which is none of the `names` that `what` has. */
int raise_unknown(lua_State *L, const char *what, const char *const *names);

#define RECORD_FIELDS_MAX 24

/* A table in which it is an error to read a key that is not one of its fields. */
struct record_type {
    const char *what;
    const char *fields[RECORD_FIELDS_MAX]; /* those that are not used are NULL */
    bool has_units; /* the key of each of the policy's units is a field too */
};
void push_record(lua_State *L, const struct record_type *type);

/* Each sets a field of the table on top of the stack. */
void put_text(lua_State *L, const char *key, const char *text);
void put_figure(lua_State *L, const char *key, int64_t figure);
void put_number(lua_State *L, const char *key, double number);
void put_flag(lua_State *L, const char *key, bool flag);

/* findings.c: each reports on the hook of the call that is under way. `failure` may be NULL. */
void findings_of_call(const struct hooks *host, const char *failure, struct verdict *verdict);
/* The hook was stopped at the deadline, or there was no time left to start it. */
void findings_of_overrun(const struct hooks *host, const char *failure, struct verdict *verdict);
/* The same for a hook in audit mode, which is only skipped. */
void findings_of_audit_overrun(const struct hooks *host, struct verdict *verdict);

/* job_object.c */
void job_objects_open(lua_State *L);
const char *job_key_name(int key); /* a job's fields and methods, from 0; NULL after the last */
const struct estimate *lua_job_estimate(struct lua_job *lua_job, const struct context *context);
void lua_job_set(struct lua_job *lua_job, const struct job *job);

/* api.c pushes the module "sitepolicy". These are the functions that other files give it. */
void api_open(lua_State *L);
extern const luaL_Reg api_site[], api_time[];

/* modules.c: sets `require`, and runs the files. */
void modules_run(lua_State *L);

#endif
