# Prints made-up jobs in the form of sacct's output, for the demo, the benchmarks and the oracle.
# They have run times, but no Start: nothing has scheduled them. The same variables give the same
# jobs, with any awk.
#
#   seed, jobs, days, users, accounts
#   start       the first second; by default that of 2027-01-04
#   arrays      the share of submissions that are arrays
#   exclusive   the share that take whole nodes
#   partitions  words of NAME:SHARE:LOAD:NODES:WIDEST:CPUS:MEGABYTES:GPUS:TYPE. The partition gets
#               SHARE of the submissions, for up to WIDEST nodes each. Their run times are scaled
#               to ask for LOAD of what its NODES can do in those days. A TYPE may be empty.

# Park and Miller's generator, whose products are exact in a double.
function random() {
    state = state * 16807 % 2147483647
    return state / 2147483647
}

function below(count) {
    return int(random() * count)
}

# A power of two up to `most`, the small ones more often.
function power_of_two(most,    value) {
    for (value = 1; value * 2 <= most && random() < 0.6;)
        value *= 2
    return value
}

function read_partitions(    words, figures, i) {
    partition_count = split(partitions, words, " ")
    for (i = 1; i <= partition_count; i++) {
        split(words[i], figures, ":")
        name[i] = figures[1]; share[i] = figures[2]; load[i] = figures[3]; size[i] = figures[4]
        widest[i] = figures[5]; node_cpus[i] = figures[6]; node_memory[i] = figures[7]
        node_gpus[i] = figures[8] + 0; gpu_type[i] = figures[9]
    }
}

# Sets who submits next, where, and what each of the job's nodes must have.
function draw_request(    dice) {
    dice = random()
    user = 1 + int(dice * dice * users)
    dice = random()
    for (part = 1; part < partition_count && dice >= share[part]; part++)
        dice -= share[part]
    nodes = 1
    cpus = power_of_two(node_cpus[part])
    gpus = 0
    if (node_gpus[part])
        gpus = power_of_two(node_gpus[part])
    if (widest[part] > 1 && random() < 0.35) {
        nodes = 2 * power_of_two(widest[part] / 2)
        cpus = node_cpus[part] / (1 + (random() < 0.25))
        gpus = node_gpus[part]
    }
    memory = int(cpus * node_memory[part] / node_cpus[part] * 2 ^ (below(3) - 2))
    if (cpus * 4 <= node_cpus[part] && random() < 0.1)
        memory = int(node_memory[part] / 2)
    whole = random() < exclusive
    typical = 2 ^ below(7) * (1 + random())
    padding = 1.1 + 3 * random()
    tasks = 1
    if (random() < arrays && nodes == 1)
        tasks = 4 + below(30)
}

# The part of each of its nodes that the job keeps from others.
function node_share(    part_taken) {
    if (whole)
        return 1
    part_taken = cpus / node_cpus[part]
    if (memory / node_memory[part] > part_taken)
        part_taken = memory / node_memory[part]
    if (gpus && gpus / node_gpus[part] > part_taken)
        part_taken = gpus / node_gpus[part]
    return part_taken
}

function resources(cpu_count,    text) {
    text = "cpu=" cpu_count * nodes
    if (gpus)
        text = text ",gres/gpu=" gpus * nodes
    if (gpus && gpu_type[part] != "")
        text = text ",gres/gpu:" gpu_type[part] "=" gpus * nodes
    return text ",mem=" memory * nodes "M,node=" nodes
}

function print_job(id, at, seconds,    minutes, i) {
    for (i = 1; i < limit_count && limits[i] * 60 < typical * scale[part] * padding;)
        i++
    minutes = limits[i]
    if (seconds > minutes * 60 - 10)
        seconds = minutes * 60 - 10
    printf "%s|user%d|lab%d|%s|%.0f|%d|%d|%s|%s\n", id, user, 1 + user % accounts, name[part], at,
        seconds, minutes, resources(cpus), resources(whole ? node_cpus[part] : cpus)
}

# The first round only adds up the work and the gaps, so that the second can scale them.
function generate(printing,    made, clock, at, task, seconds) {
    state = seed * 7919 + 104729
    for (made = 0; made < jobs; made += tasks) {
        # A quarter of the submissions repeat the last one a moment later, as in a sweep.
        if (!made || tasks > 1 || random() > 0.25) {
            draw_request()
            clock += -log(random())
        }
        clock += 0.01
        if (tasks > jobs - made)
            tasks = jobs - made
        if (printing) {
            # More jobs come by day than by night.
            at = clock / total_clock * days
            at = start + int((at + 0.09 * sin(at * 6.2831853)) * 86400)
        }
        for (task = 0; task < tasks; task++) {
            seconds = typical * (0.5 + random() / 2)
            if (random() < 0.08)
                seconds /= 50
            if (printing)
                print_job(tasks > 1 ? made + 1 "_" task : made + 1, at, 10 + seconds * scale[part])
            else
                work[part] += seconds * nodes * node_share()
        }
    }
    total_clock = clock
}

BEGIN {
    if (!start)
        start = 1799020800
    limit_count = split("2 5 10 15 30 60 120 240 480 720 1440 2880 4320", limits, " ")
    read_partitions()
    generate(0)
    for (i in work)
        scale[i] = load[i] * size[i] * days * 86400 / work[i]
    print "JobID|User|Account|Partition|Submit|ElapsedRaw|TimelimitRaw|ReqTRES|AllocTRES"
    generate(1)
}
