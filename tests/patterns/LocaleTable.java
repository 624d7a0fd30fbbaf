import java.text.*;
import java.util.*;

/** Prints the table of locales: `java LocaleTable.java > ../../src/expr/pattern/locales.tsv`, on Java 21. */
public class LocaleTable {
    /** The default comes first. A tag without a country gives only number symbols. */
    static final String TAGS = """
        en-US af-ZA bg-BG ca-ES cs cs-CZ da da-DK de de-AT de-BE de-CH de-DE de-LU el el-GR en en-AE en-AU
        en-CA en-GB en-HK en-IE en-IN en-NZ en-PH en-SG en-ZA es es-AR es-CL es-CO es-ES es-MX es-PE es-US
        et-EE fi fi-FI fil-PH fr fr-BE fr-CA fr-CH fr-FR fr-LU he-IL hi-IN hr-HR hu hu-HU id id-ID is-IS it
        it-CH it-IT ja ja-JP ko ko-KR lt-LT lv-LV ms-MY nb nb-NO nl nl-BE nl-NL no-NO pl pl-PL pt pt-BR pt-PT
        ro ro-RO ru ru-RU sk-SK sl-SI sr-RS sv sv-SE th-TH tr tr-TR uk uk-UA vi-VN zh zh-CN zh-HK zh-TW""";

    public static void main(String[] args) {
        var out = new java.io.PrintStream(System.out, true, java.nio.charset.StandardCharsets.UTF_8);
        out.print("# Written by tests/patterns/LocaleTable.java on Java " + Runtime.version().feature() + ".\n");
        out.print("# First, the locales with digits or a calendar of their own. Then a locale on each line.\n");
        var others = new TreeSet<String>();
        for (Locale locale : Locale.getAvailableLocales()) {
            if (!hasOurDates(locale) && !locale.getCountry().isEmpty() && locale.getVariant().isEmpty()) {
                others.add(locale.getLanguage() + "_" + locale.getCountry());
            }
        }
        others.removeIf(name -> hasOurDates(Locale.forLanguageTag(name.replace('_', '-'))));
        out.print(String.join("\t", others) + "\n");
        for (String tag : TAGS.split("\\s+")) {
            Locale locale = Locale.forLanguageTag(tag);
            var row = new ArrayList<Object>(List.of(tag));
            row.addAll(numbers(DecimalFormatSymbols.getInstance(locale)));
            if (!locale.getCountry().isEmpty() && hasOurDates(locale)) row.addAll(dates(locale));
            out.print(String.join("\t", row.stream().map(String::valueOf).toList()) + "\n");
        }
    }

    static boolean hasOurDates(Locale locale) {
        return DecimalFormatSymbols.getInstance(locale).getZeroDigit() == '0'
            && Calendar.getInstance(locale).getCalendarType().equals("gregory");
    }

    static List<Object> numbers(DecimalFormatSymbols symbols) {
        // Only formatting shows a minus sign of several characters.
        String minus = new DecimalFormat("0", symbols).format(-1).replace("1", "");
        return List.of(symbols.getDecimalSeparator(), symbols.getGroupingSeparator(),
            symbols.getMonetaryDecimalSeparator(), symbols.getMonetaryGroupingSeparator(),
            minus, symbols.getExponentSeparator(), symbols.getCurrencySymbol(), symbols.getInternationalCurrencySymbol());
    }

    static List<Object> dates(Locale locale) {
        Calendar calendar = Calendar.getInstance(locale);
        var row = new ArrayList<Object>(List.of((calendar.getFirstDayOfWeek() + 5) % 7, calendar.getMinimalDaysInFirstWeek()));
        for (DateFormat format : List.of(DateFormat.getDateInstance(DateFormat.SHORT, locale),
                DateFormat.getTimeInstance(DateFormat.SHORT, locale),
                DateFormat.getDateTimeInstance(DateFormat.SHORT, DateFormat.SHORT, locale))) {
            row.add(((SimpleDateFormat) format).toPattern());
        }
        for (String pattern : List.of("MMMM", "MMM", "LLLL", "LLL")) row.add(names(pattern, locale, Calendar.MONTH, 1, 12));
        for (String pattern : List.of("EEEE", "EEE")) row.add(names(pattern, locale, Calendar.DATE, 1, 7));
        for (String pattern : List.of("GGGG", "G")) row.add(names(pattern, locale, Calendar.YEAR, -3000, 2));
        for (String pattern : List.of("aaaa", "a")) row.add(names(pattern, locale, Calendar.HOUR, 12, 2));
        return row;
    }

    /** What a pattern gives at some steps from Monday 1 January 2024, with the earliest first. */
    static String names(String pattern, Locale locale, int field, int step, int count) {
        // Alone in a pattern, a month takes its stand-alone form.
        var format = new SimpleDateFormat("d'|'" + pattern, locale);
        var calendar = new GregorianCalendar(2024, Calendar.JANUARY, 1);
        var names = new ArrayList<String>();
        for (int index = 0; index < count; index++, calendar.add(field, step)) {
            names.add(step < 0 ? 0 : index, format.format(calendar.getTime()).split("\\|")[1]);
        }
        return String.join("|", names);
    }
}
