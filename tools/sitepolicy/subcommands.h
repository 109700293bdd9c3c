/* The subcommands of sitepolicy. Each is a `main` whose argv[0] is its own name. */
#ifndef TOOLS_SITEPOLICY_SUBCOMMANDS_H
#define TOOLS_SITEPOLICY_SUBCOMMANDS_H

/* About a policy. */
int check_main(int argc, char **argv);
int test_main(int argc, char **argv);
int replay_main(int argc, char **argv);
int simulate_main(int argc, char **argv);
int describe_main(int argc, char **argv);
int convert_main(int argc, char **argv);

/* About the running cluster. */
int why_main(int argc, char **argv);
int metrics_main(int argc, char **argv);

/* About the ledger. */
int usage_main(int argc, char **argv);
int grant_main(int argc, char **argv);
int refund_main(int argc, char **argv);
int transfer_main(int argc, char **argv);
int charge_main(int argc, char **argv);
int reprice_main(int argc, char **argv);
int import_main(int argc, char **argv);
int sync_main(int argc, char **argv);

#endif
