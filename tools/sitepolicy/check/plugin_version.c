/* Reads `plugin_version` from a plugin's ELF symbols. dlopen cannot: outside slurmctld, the data
 * that a plugin refers to is missing. */
#include "tools/sitepolicy/check/plugin_version.h"

#include <glib.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>

static bool copy_out(GMappedFile *file, uint64_t offset, void *out, size_t size)
{
    size_t length = g_mapped_file_get_length(file);
    if (offset > length || size > length - offset)
        return false;
    memcpy(out, g_mapped_file_get_contents(file) + offset, size);
    return true;
}

static bool read_section(GMappedFile *file, const ElfW(Ehdr) * header, size_t index,
                         ElfW(Shdr) * section)
{
    return index < header->e_shnum &&
           copy_out(file, header->e_shoff + index * sizeof *section, section, sizeof *section);
}

static uint32_t find_version(GMappedFile *file, const ElfW(Ehdr) * header, const ElfW(Shdr) * table)
{
    static const char wanted[] = "plugin_version";
    ElfW(Shdr) names;
    if (!read_section(file, header, table->sh_link, &names))
        return 0;
    ElfW(Sym) symbol;
    for (uint64_t at = 0;
         at < table->sh_size && copy_out(file, table->sh_offset + at, &symbol, sizeof symbol);
         at += sizeof symbol) {
        char name[sizeof wanted];
        ElfW(Shdr) home;
        uint32_t version;
        if (copy_out(file, names.sh_offset + symbol.st_name, name, sizeof name) &&
            !memcmp(name, wanted, sizeof name) &&
            read_section(file, header, symbol.st_shndx, &home) &&
            copy_out(file, home.sh_offset + symbol.st_value - home.sh_addr, &version,
                     sizeof version))
            return version;
    }
    return 0;
}

uint32_t plugin_file_version(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    ElfW(Ehdr) header;
    if (!file || !copy_out(file, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return 0;
    ElfW(Shdr) section;
    for (size_t i = 0; read_section(file, &header, i, &section); i++)
        if (section.sh_type == SHT_DYNSYM)
            return find_version(file, &header, &section);
    return 0;
}
